// Picks among shuffled, overlapping quads, without a window and under validation.
// It exits with 0 only if every pick and highlight agrees with the picture that the main pass drew.
#include "renderer.hpp"

#include <algorithm>
#include <cstdio>
#include <set>
#include <stdexcept>

namespace {

constexpr int WIDTH = 320;
constexpr int HEIGHT = 200;
constexpr VkRect2D WINDOW{{0, 0}, {WIDTH, HEIGHT}};
constexpr int FRAMES = 40;
constexpr uint32_t QUADS = 400;
constexpr int RADIUS = 6;

using Picture = std::span<const uint32_t>;
using Ids = std::set<uint32_t>;

void expect(bool is_right, const std::string &what) {
    if (!is_right) throw std::runtime_error(what + " differs from the picture");
}

// The IDs that the picture shows at the pixels which `inside` accepts.
Ids shown(Picture picture, const std::function<bool(int, int)> &inside) {
    Ids ids;
    for (int index = 0; index < WIDTH * HEIGHT; ++index) {
        if (picture[index] != 0 && inside(index % WIDTH, index / WIDTH)) ids.insert(picture[index] & ~HIGHLIGHTED);
    }
    return ids;
}

// The ID that is closest to the cursor, if one is within the radius. Of equally close ones, the lowest is the nearest.
Ids closest(Picture picture, VkOffset2D cursor) {
    for (int squared = 0; squared <= RADIUS * RADIUS; ++squared) {
        const Ids ring = shown(picture, [&](int x, int y) {
            return (x - cursor.x) * (x - cursor.x) + (y - cursor.y) * (y - cursor.y) == squared;
        });
        if (!ring.empty()) return {*ring.begin()};
    }
    return {};
}

// Asks in every way around a cursor, and says whether a quad is under it.
bool check_frame(Renderer &renderer, VkOffset2D cursor) {
    const auto left = static_cast<float>(cursor.x) - 0.5F;
    const auto top = static_cast<float>(cursor.y) - 0.5F;
    const float triangle[] = {left, top, left + 61.5F, top, left, top + 61.5F};
    const VkRect2D box{cursor, {50, 30}};
    std::vector<uint8_t> stripes(size_t{WIDTH} * HEIGHT);
    for (int index = 0; index < WIDTH * HEIGHT; ++index) stripes[index] = index % WIDTH % 90 == cursor.x % 90;

    VkpickPicker *picker = renderer.picker.get();
    VkpickTicket hover = 0, stack = 0, nearby = 0, boxed = 0, lassoed = 0, masked = 0;
    check(vkpick_request_nearest(picker, cursor, &hover)); // PICKING
    check(vkpick_request_all(picker, cursor, QUADS, &stack));
    check(vkpick_request_closest(picker, cursor, RADIUS, &nearby));
    check(vkpick_request_rect(picker, box, QUADS, &boxed));
    check(vkpick_request_lasso(picker, WINDOW, triangle, 3, QUADS, &lassoed));
    check(vkpick_request_mask(picker, WINDOW, stripes.data(), QUADS, &masked));
    const Picture picture = renderer.draw_frame(hover);

    const auto picked = [&](VkpickTicket ticket) {
        const std::vector<uint32_t> ids = renderer.answer(ticket);
        expect(std::is_sorted(ids.begin(), ids.end()), "the order from near to far");
        return Ids(ids.begin(), ids.end());
    };
    const auto from_cursor = [&](const std::function<bool(int, int)> &inside) {
        return shown(picture, [&](int x, int y) {
            return x >= cursor.x && y >= cursor.y && inside(x - cursor.x, y - cursor.y);
        });
    };
    const Ids under = from_cursor([](int x, int y) { return x == 0 && y == 0; });
    expect(picked(hover) == under, "the nearest quad");
    if (!under.empty()) {
        VkpickHit hit{.struct_size = sizeof hit};
        check(vkpick_get_hit(picker, 0, &hit));
        expect(under.contains(hit.id) && hit.pixel.x == cursor.x && hit.pixel.y == cursor.y, "the whole hit");
        expect(vkpick_get_ids(picker, 0, &hit.id) == VKPICK_ERROR_ARGUMENT, "the number of hits");
    }
    const Ids all = picked(stack);
    expect((all.empty() ? all : Ids{*all.begin()}) == under, "the first of all quads");
    expect(picked(nearby) == closest(picture, cursor), "the closest quad");
    expect(picked(boxed) == from_cursor([](int x, int y) { return x < 50 && y < 30; }), "the rectangle");
    expect(picked(lassoed) == from_cursor([](int x, int y) { return x + y <= 60; }), "the lasso");
    expect(picked(masked) == shown(picture, [&](int x, int y) { return stripes[y * WIDTH + x] != 0; }), "the mask");
    const auto is_lit_rightly = [&](uint32_t pixel) {
        return ((pixel & HIGHLIGHTED) != 0) == under.contains(pixel & ~HIGHLIGHTED);
    };
    expect(std::all_of(picture.begin(), picture.end(), is_lit_rightly), "the highlight");
    return !under.empty();
}

void check_frames(Gpu &gpu, const PickOptions &options) {
    Renderer renderer(gpu, WINDOW.extent, shuffled_quads(QUADS, 2.5F), options);
    int hits = 0;
    for (int frame = 0; frame < FRAMES; ++frame) {
        hits += check_frame(renderer, {frame * 73 % WIDTH, frame * 47 % HEIGHT});
    }
    if (hits == 0 || hits == FRAMES) throw std::runtime_error("the cursor should meet both quads and gaps");
    std::printf("%s, %s 64-bit atomics: %d hits and %d misses, all as in the picture\n", gpu.name.c_str(),
                options.atomics64 ? "with" : "without", hits, FRAMES - hits);
}

} // namespace

int main() {
    int validation_errors = 0;
    try {
        Gpu gpu(&validation_errors);
        check_frames(gpu, {.atomics64 = false, .ranks_are_ids = false});
        check_frames(gpu, {.atomics64 = gpu.has_atomics64});
    } catch (const std::exception &error) {
        std::fprintf(stderr, "embed: %s\n", error.what());
        return 1;
    }
    return validation_errors == 0 ? 0 : 1;
}
