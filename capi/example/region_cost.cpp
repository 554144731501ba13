// A benchmark: what a rectangle over a whole 1920x1080 window costs, beside a plain ID pass of the same quads.
// Both are medians of the time from recording until the GPU is done. The rectangle's includes reading its IDs.
#include "renderer.hpp"

#include <algorithm>
#include <chrono>
#include <cstdio>

namespace {

constexpr VkRect2D WINDOW{{0, 0}, {1920, 1080}};

// It runs the work for a third of a second, and at least five times.
double median_milliseconds(const std::function<void()> &work) {
    std::vector<double> times;
    for (double total = 0; total < 333 || times.size() < 5; total += times.back()) {
        const auto start = std::chrono::steady_clock::now();
        work();
        times.push_back(std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
    }
    std::sort(times.begin(), times.end());
    return times[times.size() / 2];
}

void print_row(Gpu &gpu, uint32_t count, float layers) {
    const std::vector<Quad> quads = shuffled_quads(count, layers);
    const PickOptions columns[] = {
        {.atomics64 = gpu.has_atomics64},
        {.atomics64 = gpu.has_atomics64, .ranks_are_ids = false},
        {.atomics64 = false, .ranks_are_ids = false},
        {.atomics64 = gpu.has_atomics64, .reserves_regions = false},
    };
    double plain = 0;
    for (const PickOptions &options : columns) {
        Renderer renderer(gpu, WINDOW.extent, quads, options);
        if (plain == 0) {
            plain = median_milliseconds([&] { renderer.run_main_pass(); });
            std::printf("| %u | %g | %.3g |", count, layers, plain);
        }
        const double rectangle = median_milliseconds([&] {
            VkpickTicket ticket = 0;
            check(vkpick_request_rect(renderer.picker.get(), WINDOW, count, &ticket));
            renderer.run_picks();
            renderer.answer(ticket);
        });
        std::printf(" %.3g (%.1fx) |", rectangle, rectangle / plain);
    }
    std::printf("\n");
}

} // namespace

int main() {
    try {
        Gpu gpu(nullptr);
        std::printf("%s, in ms\n\n", gpu.name.c_str());
        std::printf("| Quads | Layers | ID pass | Rectangle | With ranks | And no 64-bit atomics | In host memory |\n");
        std::printf("|--:|--:|--:|--:|--:|--:|--:|\n");
        for (const uint32_t count : {400U, 10000U, 100000U}) {
            for (const float layers : {2.5F, 10.0F}) print_row(gpu, count, layers);
        }
    } catch (const std::exception &error) {
        std::fprintf(stderr, "region_cost: %s\n", error.what());
        return 1;
    }
}
