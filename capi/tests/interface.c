// The C interface as a C99 program meets it, with volk and its own allocator: above all, its errors.
// The example checks the picks themselves.
#define VOLK_IMPLEMENTATION
#include <volk.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vkpick.h>

#define EXPECT(condition) expect(condition, #condition, __LINE__)

static void expect(bool holds, const char *condition, int line) {
    if (holds) return;
    fprintf(stderr, "line %d: not true: %s\nThe last error: %s\n", line, condition, vkpick_error_message());
    exit(1);
}

static bool last_error_says(const char *words) { return strstr(vkpick_error_message(), words) != NULL; }

static const VkOffset2D PIXEL = {3, 4};
static const VkRect2D WINDOW = {{0, 0}, {64, 64}};
static const VkViewport VIEWPORT = {0, 0, 64, 64, 0, 1};
static const VkPhysicalDeviceFeatures FEATURES = {.fragmentStoresAndAtomics = VK_TRUE};

static VkInstance instance;
static VkPhysicalDevice physical;
static VkDevice device;
static VkCommandPool pool;

static void open_device(void) {
    EXPECT(volkInitialize() == VK_SUCCESS);
    const VkApplicationInfo application = {VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_1};
    const VkInstanceCreateInfo about = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application};
    EXPECT(vkCreateInstance(&about, NULL, &instance) == VK_SUCCESS);
    volkLoadInstance(instance);
    uint32_t count = 1;
    EXPECT(vkEnumeratePhysicalDevices(instance, &count, &physical) >= 0 && count == 1);
    const float priority = 1;
    const VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, NULL, 0, 0, 1, &priority};
    const VkDeviceCreateInfo info = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, .queueCreateInfoCount = 1,
                                     .pQueueCreateInfos = &queue, .pEnabledFeatures = &FEATURES};
    EXPECT(vkCreateDevice(physical, &info, NULL, &device) == VK_SUCCESS);
    const VkCommandPoolCreateInfo commands = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO};
    EXPECT(vkCreateCommandPool(device, &commands, NULL, &pool) == VK_SUCCESS);
}

static VkpickConfig plain_config(void) {
    return (VkpickConfig){.struct_size = sizeof(VkpickConfig), .get_instance_proc_addr = vkGetInstanceProcAddr,
                          .instance = instance, .physical_device = physical, .device = device,
                          .enabled_features = &FEATURES};
}

static VkpickPicker *create(VkpickConfig config) {
    VkpickPicker *picker = NULL;
    EXPECT(vkpick_create(&config, &picker) == VKPICK_SUCCESS);
    return picker;
}

static VkpickResult refusal(VkpickConfig config) {
    VkpickPicker *picker = (VkpickPicker *)&config;
    const VkpickResult result = vkpick_create(&config, &picker);
    EXPECT(picker == NULL);
    return result;
}

// It draws nothing, so every pick is a miss.
static void draw_and_call_back(void *picker, const VkpickDraw *draw) {
    EXPECT(draw->ticket != 0 && draw->area.offset.y == PIXEL.y && draw->viewport.width == VIEWPORT.width);
    EXPECT(vkpick_cancel(picker, draw->ticket) == VKPICK_ERROR_BUSY);
}

// Records a frame, runs it, and waits for it.
static VkpickResult run_frame(VkpickPicker *picker, uint64_t frame) {
    VkpickObjects objects = {.struct_size = sizeof objects};
    EXPECT(vkpick_get_objects(picker, &objects) == VKPICK_SUCCESS);
    VkpickPass pass = {sizeof pass, frame, VIEWPORT, .draw = draw_and_call_back, .user = picker};
    const VkPipelineLayoutCreateInfo layout = {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, .setLayoutCount = 1,
                                               .pSetLayouts = &objects.set_layout};
    EXPECT(vkCreatePipelineLayout(device, &layout, NULL, &pass.layout) == VK_SUCCESS);
    const VkCommandBufferAllocateInfo one = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, NULL, pool, 0, 1};
    const VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    VkCommandBuffer commands = NULL;
    EXPECT(vkAllocateCommandBuffers(device, &one, &commands) == VK_SUCCESS);
    EXPECT(vkBeginCommandBuffer(commands, &begin) == VK_SUCCESS);

    const VkpickResult result = vkpick_record(picker, commands, &pass);

    const VkSubmitInfo submit = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands};
    VkQueue queue = NULL;
    vkGetDeviceQueue(device, 0, 0, &queue);
    EXPECT(vkEndCommandBuffer(commands) == VK_SUCCESS && vkQueueSubmit(queue, 1, &submit, NULL) == VK_SUCCESS);
    EXPECT(vkQueueWaitIdle(queue) == VK_SUCCESS);
    pass.viewport.maxDepth = 0;
    EXPECT(vkpick_record(picker, commands, &pass) == VKPICK_ERROR_ARGUMENT && last_error_says("maxDepth"));
    vkDestroyPipelineLayout(device, pass.layout, NULL);
    return result;
}

static void null_pointers_are_errors(void) {
    VkpickConfig config = plain_config();
    VkpickPicker *picker = NULL;
    EXPECT(vkpick_create(NULL, &picker) == VKPICK_ERROR_ARGUMENT && last_error_says("config is null"));
    EXPECT(vkpick_create(&config, NULL) == VKPICK_ERROR_ARGUMENT);
    config.device = NULL;
    EXPECT(refusal(config) == VKPICK_ERROR_ARGUMENT && last_error_says("device is null"));
    config.get_instance_proc_addr = NULL;
    EXPECT(refusal(config) == VKPICK_ERROR_ARGUMENT && last_error_says("get_instance_proc_addr"));

    picker = create(plain_config());
    VkpickTicket ticket = 0;
    uint32_t number = 0;
    const VkpickPass pass = {.struct_size = sizeof pass};
    const VkpickResult results[] = {
        vkpick_request_nearest(NULL, PIXEL, &ticket),
        vkpick_request_nearest(picker, PIXEL, NULL),
        vkpick_request_lasso(picker, WINDOW, NULL, 3, 1, &ticket),
        vkpick_request_mask(picker, WINDOW, NULL, 1, &ticket),
        vkpick_get_objects(picker, NULL),
        vkpick_record(picker, NULL, NULL),
        vkpick_record(picker, NULL, &pass),
        vkpick_bind(picker, NULL, VK_PIPELINE_BIND_POINT_GRAPHICS, NULL),
        vkpick_highlight(picker, 1, 1, NULL),
        vkpick_highlight(NULL, 1, 1, &number),
        vkpick_poll(picker, 1, NULL),
        vkpick_get_hit(picker, 0, NULL),
        vkpick_cancel(NULL, 1),
        vkpick_grow(NULL, 1),
        vkpick_reserve_regions(NULL, 1),
        vkpick_frame_finished(NULL, 1),
        vkpick_frames_lost(NULL, 1),
        vkpick_frustum(WINDOW, NULL, NULL, NULL),
    };
    for (size_t index = 0; index < sizeof results / sizeof *results; ++index) {
        EXPECT(results[index] == VKPICK_ERROR_ARGUMENT);
    }
    EXPECT(number == UINT32_MAX);
    vkpick_destroy(picker);
    vkpick_destroy(NULL);
}

static void wrong_struct_sizes_are_errors(void) {
    VkpickPicker *picker = create(plain_config());
    const uint32_t sizes[] = {0, 8, 4096};
    for (size_t index = 0; index < sizeof sizes / sizeof *sizes; ++index) {
        VkpickConfig config = plain_config();
        config.struct_size = sizes[index];
        EXPECT(refusal(config) == VKPICK_ERROR_STRUCT_SIZE && last_error_says("sizeof"));
        EXPECT(vkpick_get_objects(picker, &(VkpickObjects){.struct_size = sizes[index]}) == VKPICK_ERROR_STRUCT_SIZE);
        EXPECT(vkpick_record(picker, NULL, &(VkpickPass){.struct_size = sizes[index]}) == VKPICK_ERROR_STRUCT_SIZE);
        EXPECT(vkpick_get_hit(picker, 0, &(VkpickHit){.struct_size = sizes[index]}) == VKPICK_ERROR_STRUCT_SIZE);
    }
    vkpick_destroy(picker);
}

static void a_ticket_is_answered_once(void) {
    VkpickPicker *picker = create(plain_config());
    VkpickPicker *other = create(plain_config());
    VkpickTicket ticket = 0;
    VkpickTicket others = 0;
    uint32_t count = 1;
    EXPECT(vkpick_request_nearest(picker, PIXEL, &ticket) == VKPICK_SUCCESS);
    EXPECT(vkpick_request_nearest(other, PIXEL, &others) == VKPICK_SUCCESS);
    EXPECT(vkpick_poll(picker, others, &count) == VKPICK_ERROR_UNKNOWN_TICKET);
    EXPECT(run_frame(picker, 1) == VKPICK_SUCCESS && vkpick_poll(picker, ticket, &count) == VKPICK_PENDING);
    EXPECT(vkpick_frame_finished(picker, 1) == VKPICK_SUCCESS);
    EXPECT(vkpick_poll(picker, ticket, &count) == VKPICK_SUCCESS && count == 0);
    EXPECT(vkpick_get_hit(picker, 0, &(VkpickHit){.struct_size = sizeof(VkpickHit)}) == VKPICK_ERROR_ARGUMENT);
    EXPECT(vkpick_poll(picker, ticket, &count) == VKPICK_ERROR_UNKNOWN_TICKET);
    EXPECT(vkpick_cancel(picker, ticket) == VKPICK_ERROR_UNKNOWN_TICKET);
    EXPECT(vkpick_highlight(picker, ticket, 2, &count) == VKPICK_ERROR_UNKNOWN_TICKET);
    EXPECT(run_frame(picker, 1) == VKPICK_ERROR_FRAME_FINISHED);

    EXPECT(run_frame(other, 1) == VKPICK_SUCCESS && vkpick_frames_lost(other, 1) == VKPICK_SUCCESS);
    EXPECT(vkpick_poll(other, others, &count) == VKPICK_ERROR_FRAME_LOST);
    vkpick_destroy(picker);
    vkpick_destroy(other);
}

static void limits_say_what_is_needed(void) {
    VkpickConfig config = plain_config();
    config.max_tickets = 1;
    config.buffer_bytes = 64;
    VkpickPicker *picker = create(config);
    VkpickTicket ticket = 0;
    EXPECT(vkpick_request_closest(picker, PIXEL, 1, &ticket) == VKPICK_ERROR_REGION_TOO_LARGE);
    EXPECT(vkpick_error_amount() == 9 && last_error_says("reserve_regions"));
    EXPECT(vkpick_request_closest(picker, PIXEL, 65536, &ticket) == VKPICK_ERROR_ARGUMENT);
    EXPECT(vkpick_request_rect(picker, (VkRect2D){{1, 1}, {0, 5}}, 1, &ticket) == VKPICK_ERROR_ARGUMENT);
    EXPECT(vkpick_request_all(picker, PIXEL, 3, &ticket) == VKPICK_ERROR_BUFFER_FULL && vkpick_error_amount() == 256);
    EXPECT(vkpick_grow(picker, 256) == VKPICK_SUCCESS);
    EXPECT(vkpick_request_all(picker, PIXEL, 3, &ticket) == VKPICK_SUCCESS);
    EXPECT(vkpick_request_nearest(picker, PIXEL, &ticket) == VKPICK_ERROR_TOO_MANY_TICKETS && ticket == 0);
    vkpick_destroy(picker);
    config.atomics64 = true;
    EXPECT(refusal(config) == VKPICK_ERROR_MISSING_FEATURE && last_error_says("shaderInt64"));
}

// An allocator that gives one block for each use, and remembers it.
typedef struct {
    VkDeviceMemory blocks[3];
} Allocator;

static VkResult allocate(void *user, VkBuffer buffer, VkpickMemoryUse use, uint64_t *block, void **mapped) {
    VkDeviceMemory *memory = &((Allocator *)user)->blocks[use];
    if (*memory) return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    const VkMemoryPropertyFlags host = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    const VkMemoryPropertyFlags wanted = use == VKPICK_MEMORY_DEVICE ? VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT : host;
    VkPhysicalDeviceMemoryProperties types;
    VkMemoryRequirements needs;
    vkGetPhysicalDeviceMemoryProperties(physical, &types);
    vkGetBufferMemoryRequirements(device, buffer, &needs);
    uint32_t type = 0;
    while (!(needs.memoryTypeBits >> type & 1) || (types.memoryTypes[type].propertyFlags & wanted) != wanted) ++type;
    const VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, NULL, needs.size, type};
    EXPECT(vkAllocateMemory(device, &info, NULL, memory) == VK_SUCCESS);
    EXPECT(vkBindBufferMemory(device, buffer, *memory, 0) == VK_SUCCESS);
    *block = use;
    return use == VKPICK_MEMORY_DEVICE ? VK_SUCCESS : vkMapMemory(device, *memory, 0, VK_WHOLE_SIZE, 0, mapped);
}

static void give_back(void *user, uint64_t block) {
    VkDeviceMemory *memory = &((Allocator *)user)->blocks[block];
    vkFreeMemory(device, *memory, NULL);
    *memory = NULL;
}

static void the_callers_allocator_serves_and_gets_everything_back(void) {
    Allocator allocator = {{NULL}};
    VkpickConfig config = plain_config();
    config.allocator_user = &allocator;
    config.allocate = allocate;
    EXPECT(refusal(config) == VKPICK_ERROR_ARGUMENT && last_error_says("both"));
    config.free = give_back;
    VkpickPicker *picker = create(config);
    EXPECT(vkpick_reserve_regions(picker, 100) == VKPICK_SUCCESS);
    EXPECT(allocator.blocks[0] && allocator.blocks[1] && allocator.blocks[2]);
    EXPECT(vkpick_grow(picker, 64) == VKPICK_ERROR_MEMORY && last_error_says("OUT_OF_DEVICE_MEMORY"));

    VkpickTicket ticket = 0;
    uint32_t count = 1;
    EXPECT(vkpick_request_rect(picker, (VkRect2D){PIXEL, {10, 10}}, 5, &ticket) == VKPICK_SUCCESS);
    EXPECT(run_frame(picker, 1) == VKPICK_SUCCESS && vkpick_frame_finished(picker, 1) == VKPICK_SUCCESS);
    EXPECT(vkpick_poll(picker, ticket, &count) == VKPICK_SUCCESS && count == 0);
    vkpick_destroy(picker);
    EXPECT(!allocator.blocks[0] && !allocator.blocks[1] && !allocator.blocks[2]);
}

static void the_helpers_need_no_picker(void) {
    const float identity[16] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};
    const float right[3] = {0.5F, 0, 0.5F};
    const float left[3] = {-0.5F, 0, 0.5F};
    VkpickFrustum frustum;
    EXPECT(vkpick_frustum((VkRect2D){{48, 32}, {1, 1}}, &VIEWPORT, identity, &frustum) == VKPICK_SUCCESS);
    EXPECT(vkpick_touches_sphere(&frustum, right, 0.1F) && !vkpick_touches_sphere(&frustum, left, 0.1F));
    EXPECT(!vkpick_touches_box(&frustum, left, left) && vkpick_touches_box(NULL, left, left));
    EXPECT(vkpick_pixel_from_logical(100.5, -0.2, 1.5).x == 150);
    EXPECT(strstr(vkpick_glsl(), "gl_FragCoord") && strstr(vkpick_hlsl(), "SV_Position"));
}

int main(void) {
    open_device();
    null_pointers_are_errors();
    wrong_struct_sizes_are_errors();
    a_ticket_is_answered_once();
    limits_say_what_is_needed();
    the_callers_allocator_serves_and_gets_everything_back();
    the_helpers_need_no_picker();
    vkDestroyCommandPool(device, pool, NULL);
    vkDestroyDevice(device, NULL);
    vkDestroyInstance(instance, NULL);
    puts("the C interface passed");
    return 0;
}
