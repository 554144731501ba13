#include "scene.hpp"

#include <algorithm>
#include <cmath>
#include <random>

std::vector<Quad> shuffled_quads(uint32_t count, float layers) {
    std::mt19937 random(count);
    std::uniform_real_distribution<float> place(-1, 1);
    const float half_side = std::sqrt(layers / static_cast<float>(count));
    const float depth_step = 1 / static_cast<float>(count + 2);

    std::vector<Quad> quads;
    for (uint32_t id = 1; id <= count; ++id) {
        const float x = place(random);
        const float y = place(random);
        const float depth = static_cast<float>(id) * depth_step;
        quads.push_back({
            .edges = {x - half_side, y - half_side, x + half_side, y + half_side},
            .depths = {depth, depth + place(random) * depth_step / 4},
            .id = id,
        });
    }
    std::shuffle(quads.begin(), quads.end(), random);
    return quads;
}
