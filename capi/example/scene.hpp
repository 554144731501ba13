// What is drawn: overlapping quads in no order. There is no camera, so they are given in clip space.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

struct Quad {
    // Left, top, right and bottom.
    std::array<float, 4> edges;
    // At the left and the right edge.
    std::array<float, 2> depths;
    // From 1 up, as the picture has 0 where nothing is drawn.
    uint32_t id;
};

// On average, `layers` quads cover a pixel. Each has a range of depths to itself.
std::vector<Quad> shuffled_quads(uint32_t count, float layers);
