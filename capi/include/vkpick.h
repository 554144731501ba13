// vkpick's picking core for C and C++. docs/embedding.md is the guide.
//
// - With volk, include volk.h first.
// - Zero each struct, then set its struct_size to its sizeof. A field that you leave zero has its default.
//   Later versions add fields only at the end, and go on taking this size.
// - A null pointer is an error, unless a comment allows it. Any other pointer must be valid.
// - Use a picker from one thread at a time. Callbacks must not throw, longjmp, or call their picker.

#ifndef VKPICK_H
#define VKPICK_H

// Made by cbindgen from capi/src. Do not edit it: run scripts/c-header.

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <vulkan/vulkan_core.h>

// Errors are negative, and vkpick_error_message explains them. Later versions may add more.
typedef enum {
  VKPICK_SUCCESS = 0,
  // The ticket is not recorded yet, or its frame has not finished.
  VKPICK_PENDING = 1,
  // A null pointer or handle, or a value that is out of range.
  VKPICK_ERROR_ARGUMENT = -1,
  // A struct_size is none that this library knows.
  VKPICK_ERROR_STRUCT_SIZE = -2,
  // The device was created without a feature that is needed.
  VKPICK_ERROR_MISSING_FEATURE = -3,
  // A Vulkan call failed.
  VKPICK_ERROR_VULKAN = -4,
  // No suitable memory could be had.
  VKPICK_ERROR_MEMORY = -5,
  // Every ticket is open.
  VKPICK_ERROR_TOO_MANY_TICKETS = -6,
  // The pick buffer has no room. vkpick_error_amount gives the bytes that the request needs.
  VKPICK_ERROR_BUFFER_FULL = -7,
  // More was found than the request had room for. vkpick_error_amount gives the capacity that it needs.
  VKPICK_ERROR_OVERFLOW = -8,
  // The frame with the request will never finish.
  VKPICK_ERROR_FRAME_LOST = -9,
  // The pass has the number of a frame that has finished.
  VKPICK_ERROR_FRAME_FINISHED = -10,
  // The pass would draw beyond the device's largest framebuffer, whose side vkpick_error_amount gives.
  VKPICK_ERROR_BEYOND_FRAMEBUFFER = -11,
  // A region has more pixels than are reserved. vkpick_error_amount gives them.
  VKPICK_ERROR_REGION_TOO_LARGE = -12,
  // The ticket has already ended, or is another picker's.
  VKPICK_ERROR_UNKNOWN_TICKET = -13,
  // The picker was called from its own callback, or from two threads at once.
  VKPICK_ERROR_BUSY = -14,
  // A bug in vkpick. The picker can now only be destroyed.
  VKPICK_ERROR_INTERNAL = -15,
} VkpickResult;

// What a buffer's memory must be.
typedef enum {
  // Host-visible, host-coherent and mapped. The CPU reads it, so cached memory is best.
  VKPICK_MEMORY_HOST_READ = 0,
  // Host-visible, host-coherent and mapped. The CPU only writes it, so device-local memory is best.
  VKPICK_MEMORY_HOST_WRITE = 1,
  // Device-local. It is never mapped.
  VKPICK_MEMORY_DEVICE = 2,
} VkpickMemoryUse;

// Picks in your command buffers. It never submits or waits.
typedef struct VkpickPicker VkpickPicker;

// Stands for one request until it is answered or cancelled. It is never 0, and never used again.
typedef uint64_t VkpickTicket;

// One surface at one pixel.
typedef struct {
  uint32_t struct_size;
  // The shader's ID. All 32 bits count, and 0 is an ID like any other.
  uint32_t id;
  // The fragment's depth, or the one that the shader gave.
  float depth;
  // In a region, it is the one at which this ID is nearest.
  VkOffset2D pixel;
  // The shader's payload. Zeros if it gave none, and for a region.
  uint32_t payload[12];
} VkpickHit;

// Four planes around the rays of some pixels. A scissor saves no vertex work, so cull with it before drawing.
typedef struct {
  // Each is x, y, z and d, with a unit normal that points inward.
  float planes[4][4];
} VkpickFrustum;

// One call to draw. Draw the same things with the same ranks every time that you are called for a ticket.
typedef struct {
  // Later versions may add fields, and then make this larger.
  uint32_t struct_size;
  VkCommandBuffer commands;
  // The request that this draw is for; 0 if it only fills the debug attachment.
  VkpickTicket ticket;
  // That request's place among those that this pass records, in the order they were made.
  size_t index;
  // The scissor. Whatever cannot cover these pixels may be left out; see vkpick_frustum.
  VkRect2D area;
  VkViewport viewport;
  // Whether the debug attachment is bound, so that the pipeline for it is needed.
  bool debug;
} VkpickDraw;

// Binds your pick pipeline and draws. It must leave the viewport, the scissor and the picker's set alone.
typedef void (*VkpickDrawFunction)(void *user, const VkpickDraw *draw);

// The frame that vkpick_record records into.
typedef struct {
  uint32_t struct_size;
  // It rises from one frame to the next, like a count or a timeline value. It is not the slot in flight.
  uint64_t frame;
  // The main pass's, flipped or offset as that is.
  VkViewport viewport;
  // The pick pipeline's.
  VkPipelineLayout layout;
  // It is called up to three times for each request.
  VkpickDrawFunction draw;
  // It is passed to `draw`, and may be null.
  void *user;
  // Null, or the debug attachment, of VK_FORMAT_R32_UINT. It needs dynamic rendering.
  VkImageView debug_ids;
  // The depth attachment that goes with it, of VK_FORMAT_D32_SFLOAT.
  VkImageView debug_depth;
  // Draws on top of what those two hold, instead of clearing them.
  bool debug_keep_contents;
} VkpickPass;

// Allocates memory for a buffer and binds it. It sets `block` to whatever VkpickFree needs, and for the host's
// uses, `mapped` to the buffer's first byte.
typedef VkResult (*VkpickAllocate)(void *user,
                                   VkBuffer buffer,
                                   VkpickMemoryUse memory_use,
                                   uint64_t *block,
                                   void **mapped);

// Gives a block back. Its buffer has been destroyed.
typedef void (*VkpickFree)(void *user, uint64_t block);

// Your device, and your conventions. Say what you enabled, not what the device offers.
typedef struct {
  uint32_t struct_size;
  // vkGetInstanceProcAddr, from the loader or from volk. All other Vulkan functions are found through it.
  PFN_vkGetInstanceProcAddr get_instance_proc_addr;
  // For Vulkan 1.1 or later.
  VkInstance instance;
  VkPhysicalDevice physical_device;
  // It must outlive the picker.
  VkDevice device;
  // Those that the device was created with. fragmentStoresAndAtomics must be among them.
  const VkPhysicalDeviceFeatures *enabled_features;
  // Both callbacks, or neither: then the picker calls vkAllocateMemory itself.
  VkpickAllocate allocate;
  VkpickFree free;
  // It is passed to both, and may be null.
  void *allocator_user;
  // shaderInt64 and shaderBufferInt64Atomics are enabled, which saves a round of drawing.
  bool atomics64;
  // dynamicRendering is enabled, and the pick pass is to use it.
  bool dynamic_rendering;
  // Greater depths are nearer.
  bool reversed_depth;
  // No pick shader gives a rank of its own, which saves regions a round of drawing.
  bool ranks_are_ids;
  // The index of the picker's set in your pipeline layouts.
  uint32_t descriptor_set;
  // Where your vertex shader hands the ID to the ready fragment shader.
  uint32_t id_location;
  // How many tickets can be open at once; 256 by default.
  uint32_t max_tickets;
  // The size of the pick buffer; 4 MiB by default.
  size_t buffer_bytes;
} VkpickConfig;

// What your pipelines are built with. The picker owns all of it.
typedef struct {
  uint32_t struct_size;
  // Put it into your pick pipeline's layout, at descriptor_set.
  VkDescriptorSetLayout set_layout;
  // One single-sample subpass without attachments. It is null with dynamic rendering.
  VkRenderPass render_pass;
  // The ready fragment shader, with the entry point `main`. Ties go to the highest ID.
  VkShaderModule fragment_shader;
  // The same for the pipeline that also writes the debug attachment.
  VkShaderModule debug_fragment_shader;
  // The pick buffer, for a descriptor of your own. vkpick_grow replaces it.
  VkBuffer buffer;
} VkpickObjects;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Says that the GPU has finished `frame` and all before it. You must have seen its fence or timeline value signalled.
VkpickResult vkpick_frame_finished(VkpickPicker* picker, uint64_t frame);

// Says that the recorded frames from `first` on will never run. Call it before you record the next frame.
VkpickResult vkpick_frames_lost(VkpickPicker* picker, uint64_t first);

// Looks for a ticket's answer, and never waits. On success `hit_count` is 0 for a miss, and vkpick_get_hit reads the
// hits until the next poll. An answer ends the ticket, and so does a request's failure.
VkpickResult vkpick_poll(VkpickPicker* picker, VkpickTicket ticket, uint32_t *hit_count);

// Fills `hit`, whose struct_size you have set, with a hit of the last poll. They run from near to far.
VkpickResult vkpick_get_hit(VkpickPicker* picker, uint32_t index, VkpickHit *hit);

// Copies the IDs of the last poll's hits, which is much quicker than getting each hit. `ids` has room for `room` of
// them, which must be no fewer than that poll's hit_count.
VkpickResult vkpick_get_ids(VkpickPicker* picker, uint32_t room, uint32_t *ids);

// What this thread's last error was. The text is never null, and lasts until the thread's next error.
const char *vkpick_error_message(void);

// The number that goes with this thread's last error, where VkpickResult says that there is one.
uint64_t vkpick_error_amount(void);

// Finds the frustum of `area`. `clip_from_world` is 16 floats, column by column, as in GLSL and glm.
VkpickResult vkpick_frustum(VkRect2D area,
                            const VkViewport *viewport,
                            const float *clip_from_world,
                            VkpickFrustum *frustum);

// False only if the sphere is certainly outside, and so true for a null pointer. `centre` is 3 floats.
bool vkpick_touches_sphere(const VkpickFrustum *frustum, const float *centre, float radius);

// The same for an axis-aligned box. Each corner is 3 floats.
bool vkpick_touches_box(const VkpickFrustum *frustum, const float *lowest, const float *highest);

// The pixel under a cursor that the window system reports in logical units.
VkOffset2D vkpick_pixel_from_logical(double x, double y, double scale_factor);

// The text of vkpick.glsl, for a shader compiler's include callback. It lasts as long as the library is loaded.
const char *vkpick_glsl(void);

// The same for vkpick.hlsl, which serves HLSL and Slang.
const char *vkpick_hlsl(void);

// Records the pick pass for every waiting request, or nothing if none waits. `commands` must be a primary command
// buffer of a graphics queue, outside any render pass. Submit it once, or else call vkpick_frames_lost.
// The guide lists the state that this changes, and its barriers.
VkpickResult vkpick_record(VkpickPicker* picker, VkCommandBuffer commands, const VkpickPass *pass);

// Gives the slot that a shader of `frame` passes to vkpick_is_picked. The ticket must be a recorded one for the
// nearest or the closest surface. The slot stays good until that frame has finished. On failure it is UINT32_MAX.
VkpickResult vkpick_highlight(VkpickPicker* picker, VkpickTicket ticket, uint64_t frame, uint32_t *slot);

// Binds the picker's descriptor set, for a shader that highlights. `layout` must hold its set layout.
VkpickResult vkpick_bind(VkpickPicker* picker,
                         VkCommandBuffer commands,
                         VkPipelineBindPoint point,
                         VkPipelineLayout layout);

// Asks for the nearest surface at a pixel of the framebuffer. Poll or cancel every ticket in the end.
VkpickResult vkpick_request_nearest(VkpickPicker* picker, VkOffset2D at, VkpickTicket *ticket);

// Asks for every ID at a pixel, with room for `capacity` fragments.
VkpickResult vkpick_request_all(VkpickPicker* picker, VkOffset2D at, uint32_t capacity, VkpickTicket *ticket);

// Asks for the surface at the covered pixel that is closest to `at`, within a radius of up to 65,535 pixels.
// It needs vkpick_reserve_regions.
VkpickResult vkpick_request_closest(VkpickPicker* picker, VkOffset2D at, uint32_t radius, VkpickTicket *ticket);

// Asks for every ID that shows in a rectangle, with room for `capacity` of them.
// Without vkpick_reserve_regions it is slow, and holds 16 bytes of the pick buffer for each pixel instead.
VkpickResult vkpick_request_rect(VkpickPicker* picker, VkRect2D area, uint32_t capacity, VkpickTicket *ticket);

// The same for the pixels of `window` whose centres are inside a polygon, by the even-odd rule. `points` holds x and
// y in turn, with pixel centres at whole numbers. It needs vkpick_reserve_regions.
VkpickResult vkpick_request_lasso(VkpickPicker* picker,
                                  VkRect2D window,
                                  const float *points,
                                  uint32_t point_count,
                                  uint32_t capacity,
                                  VkpickTicket *ticket);

// The same for any pixels. `inside` has a byte for each pixel of `area`, row by row without gaps, and a pixel counts
// unless its byte is 0. It needs vkpick_reserve_regions.
VkpickResult vkpick_request_mask(VkpickPicker* picker,
                                 VkRect2D area,
                                 const uint8_t *inside,
                                 uint32_t capacity,
                                 VkpickTicket *ticket);

// Ends a ticket without reading it, such as a hover that a newer one has replaced.
VkpickResult vkpick_cancel(VkpickPicker* picker, VkpickTicket ticket);

// Makes a picker. On failure, it sets `*picker` to null.
VkpickResult vkpick_create(const VkpickConfig *config, VkpickPicker **picker);

// Destroys a picker, which may be null. The GPU must have finished all that it recorded.
void vkpick_destroy(VkpickPicker *picker);

// Fills `objects`, whose struct_size you have set.
VkpickResult vkpick_get_objects(VkpickPicker* picker, VkpickObjects *objects);

// Moves to a pick buffer that is `bytes` larger. Open tickets keep their results. The GPU must have finished all
// that the picker recorded, and none of that may be submitted afterwards.
VkpickResult vkpick_grow(VkpickPicker* picker, size_t bytes);

// Takes device memory in which to draw regions of up to `pixels`, at 21 bytes each. Give it the window's area, and
// call it again when the window grows. The GPU must be as for vkpick_grow, and your queue must support compute.
VkpickResult vkpick_reserve_regions(VkpickPicker* picker, size_t pixels);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* VKPICK_H */
