#include "renderer.hpp"

#include <cstring>
#include <stdexcept>

namespace {

constexpr uint32_t QUAD_VERTEX[] = {
#include "quad.vert.inc"
};
constexpr uint32_t HIGHLIGHT_VERTEX[] = {
#include "highlight.vert.inc"
};
constexpr uint32_t QUAD_FRAGMENT[] = {
#include "quad.frag.inc"
};

constexpr VkMemoryPropertyFlags HOST = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;

size_t area_of(VkExtent2D size) { return size_t{size.width} * size.height; }

// Everything before it is done and visible before anything after it, the host included.
void full_barrier(VkCommandBuffer commands) {
    const VkMemoryBarrier barrier{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, VK_ACCESS_MEMORY_WRITE_BIT,
                                  VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
    const VkPipelineStageFlags all = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    vkCmdPipelineBarrier(commands, all, all | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &barrier, 0, nullptr, 0, nullptr);
}

} // namespace

Renderer::Renderer(Gpu &gpu, VkExtent2D size, const std::vector<Quad> &quads, const PickOptions &options)
    : gpu(gpu), size(size), viewport{0, 0, static_cast<float>(size.width), static_cast<float>(size.height), 0, 1},
      quad_count(static_cast<uint32_t>(quads.size())) {
    create_main_pass();
    upload(quads);
    // PICKING { The pick pipeline is the main one with the picker's pass and fragment shader.
    create_picker(options);
    VkpickObjects objects{.struct_size = sizeof objects};
    check(vkpick_get_objects(picker.get(), &objects));
    const VkPushConstantRange hover_slot{VK_SHADER_STAGE_VERTEX_BIT, 0, sizeof(uint32_t)};
    const VkPipelineLayoutCreateInfo info{
        VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, 1, &objects.set_layout, 1, &hover_slot};
    layout = gpu.make(vkCreatePipelineLayout, info, vkDestroyPipelineLayout);
    pick_pipeline = create_pipeline(gpu.shader(QUAD_VERTEX), objects.fragment_shader, objects.render_pass);
    // }
    main_pipeline = create_pipeline(gpu.shader(HIGHLIGHT_VERTEX), gpu.shader(QUAD_FRAGMENT), main_pass);
}

// PICKING {
void check(VkpickResult result) {
    if (result != VKPICK_SUCCESS) throw std::runtime_error(result < 0 ? vkpick_error_message() : "still pending");
}

void Renderer::create_picker(const PickOptions &options) {
    VkpickConfig config{sizeof config, vkGetInstanceProcAddr, gpu.instance, gpu.physical, gpu.device, &gpu.features};
    config.atomics64 = options.atomics64;
    config.ranks_are_ids = options.ranks_are_ids;
    if (!options.reserves_regions) config.buffer_bytes = area_of(size) * 16;
    VkpickPicker *made = nullptr;
    check(vkpick_create(&config, &made));
    picker.reset(made);
    if (options.reserves_regions) check(vkpick_reserve_regions(made, area_of(size)));
}

void Renderer::record_picks(VkCommandBuffer commands) {
    const auto draw = [](void *user, const VkpickDraw *call) {
        const auto *self = static_cast<Renderer *>(user);
        self->draw_quads(call->commands, self->pick_pipeline);
    };
    const VkpickPass pass{sizeof pass, ++frame, viewport, layout, draw, this};
    check(vkpick_record(picker.get(), commands, &pass));
}

std::vector<uint32_t> Renderer::answer(VkpickTicket ticket) const {
    uint32_t count = 0;
    check(vkpick_poll(picker.get(), ticket, &count));
    std::vector<uint32_t> ids(count);
    check(vkpick_get_ids(picker.get(), count, ids.data()));
    return ids;
}
// }

std::span<const uint32_t> Renderer::draw_frame(VkpickTicket hover) {
    gpu.run([&](VkCommandBuffer commands) {
        // PICKING { The main pass reads the answer in this same frame, before the CPU can.
        record_picks(commands);
        uint32_t hover_slot = 0;
        check(vkpick_highlight(picker.get(), hover, frame, &hover_slot));
        // }
        record_main_pass(commands, hover_slot);
        const VkBufferImageCopy whole{.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                                      .imageExtent = {size.width, size.height, 1}};
        vkCmdCopyImageToBuffer(commands, picture.image, VK_IMAGE_LAYOUT_GENERAL, readback.handle, 1, &whole);
        full_barrier(commands);
    });
    check(vkpick_frame_finished(picker.get(), frame)); // PICKING
    return {static_cast<const uint32_t *>(readback.mapped), area_of(size)};
}

void Renderer::run_picks() {
    gpu.run([&](VkCommandBuffer commands) { record_picks(commands); });
    check(vkpick_frame_finished(picker.get(), frame));
}

void Renderer::run_main_pass() {
    gpu.run([&](VkCommandBuffer commands) { record_main_pass(commands, UINT32_MAX); });
}

void Renderer::record_main_pass(VkCommandBuffer commands, uint32_t hover_slot) const {
    const VkClearValue clear[] = {{.color = {.uint32 = {0}}}, {.depthStencil = {1, 0}}};
    const VkRect2D whole{{0, 0}, size};
    const VkRenderPassBeginInfo begin{
        VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO, nullptr, main_pass, framebuffer, whole, 2, clear};
    vkCmdBeginRenderPass(commands, &begin, VK_SUBPASS_CONTENTS_INLINE);
    vkCmdSetViewport(commands, 0, 1, &viewport);
    vkCmdSetScissor(commands, 0, 1, &whole);
    check(vkpick_bind(picker.get(), commands, VK_PIPELINE_BIND_POINT_GRAPHICS, layout));              // PICKING
    vkCmdPushConstants(commands, layout, VK_SHADER_STAGE_VERTEX_BIT, 0, sizeof hover_slot, &hover_slot); // PICKING
    draw_quads(commands, main_pipeline);
    vkCmdEndRenderPass(commands);
}

void Renderer::draw_quads(VkCommandBuffer commands, VkPipeline pipeline) const {
    const VkDeviceSize start = 0;
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
    vkCmdBindVertexBuffers(commands, 0, 1, &instances.handle, &start);
    vkCmdDraw(commands, 6, quad_count, 0, 0);
}

void Renderer::upload(const std::vector<Quad> &quads) {
    const VkBufferCopy whole{.size = quads.size() * sizeof(Quad)};
    const Buffer staging = gpu.buffer(whole.size, VK_BUFFER_USAGE_TRANSFER_SRC_BIT, HOST);
    std::memcpy(staging.mapped, quads.data(), whole.size);
    instances = gpu.buffer(whole.size, VK_BUFFER_USAGE_TRANSFER_DST_BIT | VK_BUFFER_USAGE_VERTEX_BUFFER_BIT,
                           VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
    gpu.run([&](VkCommandBuffer commands) {
        vkCmdCopyBuffer(commands, staging.handle, instances.handle, 1, &whole);
        full_barrier(commands);
    });
}

void Renderer::create_main_pass() {
    picture = gpu.attachment(VK_FORMAT_R32_UINT, size,
                             VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT,
                             VK_IMAGE_ASPECT_COLOR_BIT);
    const Attachment depth = gpu.attachment(VK_FORMAT_D32_SFLOAT, size, VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT,
                                            VK_IMAGE_ASPECT_DEPTH_BIT);
    readback = gpu.buffer(area_of(size) * sizeof(uint32_t), VK_BUFFER_USAGE_TRANSFER_DST_BIT,
                          HOST | VK_MEMORY_PROPERTY_HOST_CACHED_BIT);

    const VkAttachmentReference uses[] = {{0, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL},
                                          {1, VK_IMAGE_LAYOUT_DEPTH_STENCIL_ATTACHMENT_OPTIMAL}};
    const VkAttachmentDescription attachments[] = {
        {.format = VK_FORMAT_R32_UINT,
         .samples = VK_SAMPLE_COUNT_1_BIT,
         .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
         .finalLayout = VK_IMAGE_LAYOUT_GENERAL},
        {.format = VK_FORMAT_D32_SFLOAT,
         .samples = VK_SAMPLE_COUNT_1_BIT,
         .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
         .storeOp = VK_ATTACHMENT_STORE_OP_DONT_CARE,
         .finalLayout = uses[1].layout},
    };
    const VkSubpassDescription subpass{
        .colorAttachmentCount = 1, .pColorAttachments = &uses[0], .pDepthStencilAttachment = &uses[1]};
    const VkPipelineStageFlags drawing = VK_PIPELINE_STAGE_ALL_GRAPHICS_BIT;
    const VkPipelineStageFlags all = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    const VkAccessFlags writes = VK_ACCESS_MEMORY_WRITE_BIT;
    const VkSubpassDependency dependencies[] = {
        {VK_SUBPASS_EXTERNAL, 0, all, drawing, writes, writes | VK_ACCESS_MEMORY_READ_BIT},
        {0, VK_SUBPASS_EXTERNAL, drawing, all, writes, VK_ACCESS_MEMORY_READ_BIT},
    };
    const VkRenderPassCreateInfo pass{
        VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO, nullptr, 0, 2, attachments, 1, &subpass, 2, dependencies};
    main_pass = gpu.make(vkCreateRenderPass, pass, vkDestroyRenderPass);

    const VkImageView views[] = {picture.view, depth.view};
    const VkFramebufferCreateInfo info{
        VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO, nullptr, 0, main_pass, 2, views, size.width, size.height, 1};
    framebuffer = gpu.make(vkCreateFramebuffer, info, vkDestroyFramebuffer);
}

VkPipeline Renderer::create_pipeline(VkShaderModule vertex, VkShaderModule fragment, VkRenderPass pass) {
    const auto stage = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO;
    const VkPipelineShaderStageCreateInfo stages[] = {
        {.sType = stage, .stage = VK_SHADER_STAGE_VERTEX_BIT, .module = vertex, .pName = "main"},
        {.sType = stage, .stage = VK_SHADER_STAGE_FRAGMENT_BIT, .module = fragment, .pName = "main"},
    };
    const VkVertexInputBindingDescription binding{0, sizeof(Quad), VK_VERTEX_INPUT_RATE_INSTANCE};
    const VkVertexInputAttributeDescription attributes[] = {
        {0, 0, VK_FORMAT_R32G32B32A32_SFLOAT, offsetof(Quad, edges)},
        {1, 0, VK_FORMAT_R32G32_SFLOAT, offsetof(Quad, depths)},
        {2, 0, VK_FORMAT_R32_UINT, offsetof(Quad, id)},
    };
    const VkPipelineVertexInputStateCreateInfo input{
        VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO, nullptr, 0, 1, &binding, 3, attributes};
    const VkPipelineInputAssemblyStateCreateInfo assembly{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
        .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
    const VkPipelineViewportStateCreateInfo viewports{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, .viewportCount = 1, .scissorCount = 1};
    const VkPipelineRasterizationStateCreateInfo raster{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1};
    const VkPipelineMultisampleStateCreateInfo samples{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
        .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
    const VkPipelineDepthStencilStateCreateInfo depth{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
        .depthTestEnable = VK_TRUE,
        .depthWriteEnable = VK_TRUE,
        .depthCompareOp = VK_COMPARE_OP_LESS};
    const VkPipelineColorBlendAttachmentState unblended{.colorWriteMask = VK_COLOR_COMPONENT_R_BIT};
    const VkPipelineColorBlendStateCreateInfo blend{.sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
                                                    .attachmentCount = 1,
                                                    .pAttachments = &unblended};
    const VkDynamicState states[] = {VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR};
    const VkPipelineDynamicStateCreateInfo dynamic{
        VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO, nullptr, 0, 2, states};
    const bool has_attachments = pass == main_pass; // PICKING: the pick pass has none
    const VkGraphicsPipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                            .stageCount = 2,
                                            .pStages = stages,
                                            .pVertexInputState = &input,
                                            .pInputAssemblyState = &assembly,
                                            .pViewportState = &viewports,
                                            .pRasterizationState = &raster,
                                            .pMultisampleState = &samples,
                                            .pDepthStencilState = has_attachments ? &depth : nullptr,
                                            .pColorBlendState = has_attachments ? &blend : nullptr,
                                            .pDynamicState = &dynamic,
                                            .layout = layout,
                                            .renderPass = pass};
    VkPipeline pipeline{};
    check(vkCreateGraphicsPipelines(gpu.device, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline));
    return gpu.own(pipeline, vkDestroyPipeline);
}
