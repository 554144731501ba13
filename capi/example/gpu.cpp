#include "gpu.hpp"

#include <algorithm>
#include <cstdio>
#include <stdexcept>

namespace {

VKAPI_ATTR VkBool32 VKAPI_CALL report(VkDebugUtilsMessageSeverityFlagBitsEXT, VkDebugUtilsMessageTypeFlagsEXT,
                                      const VkDebugUtilsMessengerCallbackDataEXT *data, void *errors) {
    std::fprintf(stderr, "%s\n", data->pMessage);
    ++*static_cast<int *>(errors);
    return VK_FALSE;
}

template <class Item, class Owner, class List> std::vector<Item> all_of(List list, Owner owner) {
    uint32_t count = 0;
    list(owner, &count, nullptr);
    std::vector<Item> items(count);
    list(owner, &count, items.data());
    return items;
}

VkPhysicalDeviceProperties properties_of(VkPhysicalDevice physical) {
    VkPhysicalDeviceProperties properties;
    vkGetPhysicalDeviceProperties(physical, &properties);
    return properties;
}

} // namespace

void check(VkResult result) {
    if (result == VK_ERROR_LAYER_NOT_PRESENT) throw std::runtime_error("Vulkan's validation layer is not installed");
    if (result != VK_SUCCESS) throw std::runtime_error("a Vulkan call returned " + std::to_string(result));
}

Gpu::Gpu(int *errors) {
    create_instance(errors);
    choose_physical_device();
    create_device();
    const VkCommandPoolCreateInfo pool{.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                       .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                                       .queueFamilyIndex = family};
    const VkCommandBufferAllocateInfo buffers{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                              .commandPool = make(vkCreateCommandPool, pool, vkDestroyCommandPool),
                                              .commandBufferCount = 1};
    check(vkAllocateCommandBuffers(device, &buffers, &commands));
    fence = make(vkCreateFence, VkFenceCreateInfo{.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO}, vkDestroyFence);
}

Gpu::~Gpu() {
    std::for_each(cleanup.rbegin(), cleanup.rend(), [](const auto &destroy) { destroy(); });
}

void Gpu::create_instance(int *errors) {
    const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_2};
    const char *const layer = "VK_LAYER_KHRONOS_validation";
    const char *const extensions[] = {VK_EXT_DEBUG_UTILS_EXTENSION_NAME, VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME};
    const auto hazards = VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT;
    const VkValidationFeaturesEXT checks{.sType = VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT,
                                         .enabledValidationFeatureCount = 1,
                                         .pEnabledValidationFeatures = &hazards};
    const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                    .pNext = errors ? &checks : nullptr,
                                    .pApplicationInfo = &application,
                                    .enabledLayerCount = errors ? 1U : 0U,
                                    .ppEnabledLayerNames = &layer,
                                    .enabledExtensionCount = errors ? 2U : 0U,
                                    .ppEnabledExtensionNames = extensions};
    check(vkCreateInstance(&info, nullptr, &instance));
    cleanup.emplace_back([this] { vkDestroyInstance(instance, nullptr); });
    if (!errors) return;

    const VkDebugUtilsMessengerCreateInfoEXT listener{
        .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
        .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
        .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
        .pfnUserCallback = report,
        .pUserData = errors};
    const auto create = reinterpret_cast<PFN_vkCreateDebugUtilsMessengerEXT>(
        vkGetInstanceProcAddr(instance, "vkCreateDebugUtilsMessengerEXT"));
    const auto destroy = reinterpret_cast<PFN_vkDestroyDebugUtilsMessengerEXT>(
        vkGetInstanceProcAddr(instance, "vkDestroyDebugUtilsMessengerEXT"));
    VkDebugUtilsMessengerEXT messenger{};
    check(create(instance, &listener, nullptr, &messenger));
    cleanup.emplace_back([this, destroy, messenger] { destroy(instance, messenger, nullptr); });
}

void Gpu::choose_physical_device() {
    const auto devices = all_of<VkPhysicalDevice>(vkEnumeratePhysicalDevices, instance);
    if (devices.empty()) throw std::runtime_error("there is no Vulkan device");
    const auto hardware = std::find_if(devices.begin(), devices.end(), [](VkPhysicalDevice candidate) {
        return properties_of(candidate).deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU;
    });
    physical = hardware == devices.end() ? devices[0] : *hardware;
    name = properties_of(physical).deviceName;

    const auto families = all_of<VkQueueFamilyProperties>(vkGetPhysicalDeviceQueueFamilyProperties, physical);
    const VkQueueFlags wanted = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT;
    while ((families.at(family).queueFlags & wanted) != wanted) ++family;
}

void Gpu::create_device() {
    // PICKING { The first feature is needed. The 64-bit atomics only make picks faster.
    features.fragmentStoresAndAtomics = VK_TRUE;
    VkPhysicalDeviceShaderAtomicInt64Features atomics{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_INT64_FEATURES};
    VkPhysicalDeviceFeatures2 offered{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &atomics};
    vkGetPhysicalDeviceFeatures2(physical, &offered);
    has_atomics64 = offered.features.shaderInt64 && atomics.shaderBufferInt64Atomics;
    features.shaderInt64 = has_atomics64;
    // }
    const float priority = 1;
    const VkDeviceQueueCreateInfo queues{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                         .queueFamilyIndex = family,
                                         .queueCount = 1,
                                         .pQueuePriorities = &priority};
    const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                  .pNext = &atomics,
                                  .queueCreateInfoCount = 1,
                                  .pQueueCreateInfos = &queues,
                                  .pEnabledFeatures = &features};
    check(vkCreateDevice(physical, &info, nullptr, &device));
    cleanup.emplace_back([this] { vkDestroyDevice(device, nullptr); });
    vkGetDeviceQueue(device, family, 0, &queue);
}

VkDeviceMemory Gpu::allocate(const VkMemoryRequirements &needs, VkMemoryPropertyFlags properties) {
    VkPhysicalDeviceMemoryProperties memory;
    vkGetPhysicalDeviceMemoryProperties(physical, &memory);
    for (uint32_t type = 0; type < memory.memoryTypeCount; ++type) {
        const bool is_allowed = (needs.memoryTypeBits >> type & 1) != 0;
        if (is_allowed && (memory.memoryTypes[type].propertyFlags & properties) == properties) {
            const VkMemoryAllocateInfo info{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, needs.size, type};
            return make(vkAllocateMemory, info, vkFreeMemory);
        }
    }
    throw std::runtime_error("the device has no memory of the kind needed");
}

Buffer Gpu::buffer(VkDeviceSize bytes, VkBufferUsageFlags usage, VkMemoryPropertyFlags properties) {
    const VkBufferCreateInfo info{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = bytes, .usage = usage};
    Buffer buffer{make(vkCreateBuffer, info, vkDestroyBuffer), nullptr};
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(device, buffer.handle, &needs);
    VkDeviceMemory memory = allocate(needs, properties);
    check(vkBindBufferMemory(device, buffer.handle, memory, 0));
    if (properties & VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT) {
        check(vkMapMemory(device, memory, 0, VK_WHOLE_SIZE, 0, &buffer.mapped));
    }
    return buffer;
}

Attachment Gpu::attachment(VkFormat format, VkExtent2D size, VkImageUsageFlags usage, VkImageAspectFlags aspect) {
    const VkImageCreateInfo info{.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                 .imageType = VK_IMAGE_TYPE_2D,
                                 .format = format,
                                 .extent = {size.width, size.height, 1},
                                 .mipLevels = 1,
                                 .arrayLayers = 1,
                                 .samples = VK_SAMPLE_COUNT_1_BIT,
                                 .usage = usage};
    VkImage image = make(vkCreateImage, info, vkDestroyImage);
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(device, image, &needs);
    check(vkBindImageMemory(device, image, allocate(needs, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT), 0));
    const VkImageViewCreateInfo view{.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                     .image = image,
                                     .viewType = VK_IMAGE_VIEW_TYPE_2D,
                                     .format = format,
                                     .subresourceRange = {aspect, 0, 1, 0, 1}};
    return {image, make(vkCreateImageView, view, vkDestroyImageView)};
}

VkShaderModule Gpu::shader(std::span<const uint32_t> code) {
    const VkShaderModuleCreateInfo info{
        .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, .codeSize = code.size_bytes(), .pCode = code.data()};
    return make(vkCreateShaderModule, info, vkDestroyShaderModule);
}

void Gpu::run(const std::function<void(VkCommandBuffer)> &record) {
    const VkCommandBufferBeginInfo begin{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    check(vkBeginCommandBuffer(commands, &begin));
    record(commands);
    check(vkEndCommandBuffer(commands));
    const VkSubmitInfo submit{
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands};
    check(vkQueueSubmit(queue, 1, &submit, fence));
    check(vkWaitForFences(device, 1, &fence, VK_TRUE, UINT64_MAX));
    check(vkResetFences(device, 1, &fence));
}
