// A device without a window, and the chores of making objects on it. Nothing here is about picking.
#pragma once

#include <vulkan/vulkan.h>

#include <functional>
#include <span>
#include <string>
#include <vector>

// Throws unless the call succeeded.
void check(VkResult result);

struct Buffer {
    VkBuffer handle;
    // Null unless the memory is host-visible.
    void *mapped;
};

struct Attachment {
    VkImage image;
    VkImageView view;
};

// It owns all that is made through it.
class Gpu {
  public:
    // With `errors`, it runs under the validation layer, and counts that layer's errors there.
    explicit Gpu(int *errors);
    Gpu(const Gpu &) = delete;
    Gpu &operator=(const Gpu &) = delete;
    ~Gpu();

    Buffer buffer(VkDeviceSize bytes, VkBufferUsageFlags usage, VkMemoryPropertyFlags properties);
    Attachment attachment(VkFormat format, VkExtent2D size, VkImageUsageFlags usage, VkImageAspectFlags aspect);
    VkShaderModule shader(std::span<const uint32_t> code);
    // Records commands, submits them, and waits until they are done.
    void run(const std::function<void(VkCommandBuffer)> &record);

    template <class Info, class Handle>
    Handle make(VkResult (*create)(VkDevice, const Info *, const VkAllocationCallbacks *, Handle *), const Info &info,
                void (*destroy)(VkDevice, Handle, const VkAllocationCallbacks *)) {
        Handle handle{};
        check(create(device, &info, nullptr, &handle));
        return own(handle, destroy);
    }

    template <class Handle>
    Handle own(Handle handle, void (*destroy)(VkDevice, Handle, const VkAllocationCallbacks *)) {
        cleanup.emplace_back([this, handle, destroy] { destroy(device, handle, nullptr); });
        return handle;
    }

    VkInstance instance{};
    VkPhysicalDevice physical{};
    VkDevice device{};
    VkPhysicalDeviceFeatures features{};
    bool has_atomics64 = false;
    std::string name;

  private:
    void create_instance(int *errors);
    void choose_physical_device();
    void create_device();
    VkDeviceMemory allocate(const VkMemoryRequirements &needs, VkMemoryPropertyFlags properties);

    uint32_t family = 0;
    VkQueue queue{};
    VkCommandBuffer commands{};
    VkFence fence{};
    // It is run from the last to the first.
    std::vector<std::function<void()>> cleanup;
};
