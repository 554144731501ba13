// Draws quads into a picture of their IDs, and picks them. Search this folder for PICKING to see all that that takes.
#pragma once

#include "gpu.hpp"
#include "scene.hpp"

#include <memory>
#include <vkpick.h> // PICKING

// Set in the picture for every pixel of the quad under the cursor.
constexpr uint32_t HIGHLIGHTED = 1U << 31;

void check(VkpickResult result); // PICKING

struct PickOptions {
    bool atomics64;
    bool ranks_are_ids = true;
    // Otherwise rectangles are drawn in the pick buffer, which is then made large enough for the whole picture.
    bool reserves_regions = true;
};

// To stay short, it waits for each frame. A real renderer polls its tickets a frame or two later, and never waits.
class Renderer {
  public:
    Renderer(Gpu &gpu, VkExtent2D size, const std::vector<Quad> &quads, const PickOptions &options);

    // Runs the waiting picks, then draws the picture and reads it back. It highlights what `hover` picks.
    std::span<const uint32_t> draw_frame(VkpickTicket hover);
    // The two halves of a frame, to time them apart.
    void run_picks();
    void run_main_pass();

    // The IDs that a ticket found, once its frame is done.
    std::vector<uint32_t> answer(VkpickTicket ticket) const;

    std::unique_ptr<VkpickPicker, decltype(&vkpick_destroy)> picker{nullptr, vkpick_destroy}; // PICKING

  private:
    void create_picker(const PickOptions &options);
    void create_main_pass();
    void upload(const std::vector<Quad> &quads);
    VkPipeline create_pipeline(VkShaderModule vertex, VkShaderModule fragment, VkRenderPass pass);
    void record_picks(VkCommandBuffer commands);
    void record_main_pass(VkCommandBuffer commands, uint32_t hover_slot) const;
    void draw_quads(VkCommandBuffer commands, VkPipeline pipeline) const;

    Gpu &gpu;
    VkExtent2D size;
    VkViewport viewport;
    uint32_t quad_count;
    uint64_t frame = 0;
    Buffer instances{};
    Buffer readback{};
    Attachment picture{};
    VkRenderPass main_pass{};
    VkFramebuffer framebuffer{};
    VkPipelineLayout layout{};
    VkPipeline main_pipeline{};
    VkPipeline pick_pipeline{}; // PICKING
};
