// The picking core's last step for a region: reduces its pixels to a list in the pick buffer, with each ID once.
//
// The pixels no longer change, so a hash table needs only the number of each ID's best pixel. That is one word,
// which a 32-bit compare-and-swap replaces. One dispatch fills the table, and a second lists it.
#version 450
layout(local_size_x = 16, local_size_y = 8) in;

// A cell for each pixel; then the two counters; then the table.
layout(std430, set = 0, binding = 0) buffer RegionScratch { uint scratch[]; };
layout(std430, set = 1, binding = 0) buffer RegionAnswer { uvec4 pick_buffer[]; };

layout(push_constant) uniform Reduction {
    ivec2 corner;      // of the pixels that were drawn
    ivec2 size;
    ivec2 origin;      // the mask's corner, or the circle's centre
    uint shape;
    uint reach;        // the mask's width, or the circle's radius
    uint list;         // these two are cells of the pick buffer
    uint mask;
    uint capacity;
    uint table_size;
    uint id_word;      // of a cell
    uint drawn_word;   // of a cell; it is 0 where nothing was drawn
    uint is_listing;
} region;

const uint MASK = 1u;
const uint CIRCLE = 2u;
const uint CELL_WORDS = 4u;
const uint RANK = 0u;
const uint DEPTH = 1u;
// The table holds a pixel's number plus 1.
const uint EMPTY = 0u;

uint pixel_count() { return uint(region.size.x * region.size.y); }
uint found_counter() { return pixel_count() * CELL_WORDS; }
uint listed_counter() { return found_counter() + 1u; }
uint table_start() { return found_counter() + 2u; }

uint number_of(ivec2 place) { return uint(place.y * region.size.x + place.x); }
ivec2 place_of(uint number) { return ivec2(number % uint(region.size.x), number / uint(region.size.x)); }
uint word_of(uint number, uint word) { return scratch[number * CELL_WORDS + word]; }
uvec2 from_origin(ivec2 place) { return uvec2(abs(region.corner + place - region.origin)); }

// Whether a pixel is in the region, and something was drawn there.
bool counts(ivec2 place) {
    if (any(greaterThanEqual(uvec2(place), uvec2(region.size)))) return false;
    if (word_of(number_of(place), region.drawn_word) == 0u) return false;
    uvec2 offset = from_origin(place);
    if (region.shape == CIRCLE) return offset.x * offset.x <= region.reach * region.reach - offset.y * offset.y;
    if (region.shape != MASK) return true;
    uint bit = offset.y * region.reach + offset.x;
    return (pick_buffer[region.mask + bit / 128u][bit / 32u % 4u] >> (bit % 32u) & 1u) != 0u;
}

// Pixels of one group compete for one entry of the list. A circle has a single answer.
uint group_of(uint number) {
    return region.shape == CIRCLE ? 0u : word_of(number, region.id_word);
}

// Closer to a circle's centre, then nearer, then of higher rank, then earlier.
bool is_better(uint a, uint b) {
    if (region.shape == CIRCLE) {
        uvec2 p = from_origin(place_of(a)), q = from_origin(place_of(b));
        uvec2 squared = uvec2(p.x * p.x + p.y * p.y, q.x * q.x + q.y * q.y);
        if (squared.x != squared.y) return squared.x < squared.y;
    }
    if (word_of(a, DEPTH) != word_of(b, DEPTH)) return word_of(a, DEPTH) > word_of(b, DEPTH);
    if (word_of(a, RANK) != word_of(b, RANK)) return word_of(a, RANK) > word_of(b, RANK);
    return a < b;
}

// Most pixels lose to one beside them, and so never touch the table.
bool loses_to(ivec2 place, ivec2 step) {
    ivec2 beside = place + step;
    if (any(greaterThanEqual(uvec2(beside), uvec2(region.size)))) return false;
    uint own = number_of(place), other = number_of(beside);
    return group_of(other) == group_of(own) && is_better(other, own) && counts(beside);
}

uint hash(uint value) {
    value = (value ^ value >> 16) * 0x9e3779b1u;
    value = (value ^ value >> 15) * 0x85ebca6bu;
    return value ^ value >> 16;
}

// The table has more entries than there are pixels, so the search ends.
void insert(uint number) {
    uint group = group_of(number);
    uint entry = hash(group) % region.table_size;
    // A stale value does no harm: an entry keeps its group, and only gets better.
    uint held = scratch[table_start() + entry];
    while (true) {
        if (held != EMPTY && group_of(held - 1u) != group) {
            entry = (entry + 1u) % region.table_size;
            held = scratch[table_start() + entry];
            continue;
        }
        if (held != EMPTY && !is_better(number, held - 1u)) return;
        uint before = atomicCompSwap(scratch[table_start() + entry], held, number + 1u);
        if (before == held) break;
        held = before;
    }
    if (held == EMPTY) atomicAdd(scratch[found_counter()], 1u);
}

void add_to_list(uint number) {
    uint index = atomicAdd(scratch[listed_counter()], 1u);
    uvec2 pixel = uvec2(region.corner + place_of(number));
    uint claim = (pixel.y << 16 | pixel.x) + 1u;
    // One store, as each crosses the bus.
    pick_buffer[region.list + 1u + index] =
        uvec4(word_of(number, RANK), word_of(number, DEPTH), word_of(number, region.id_word), claim);
}

void main() {
    ivec2 place = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(place, region.size))) return;
    uint number = number_of(place);
    if (region.is_listing == 0u) {
        if (loses_to(place, ivec2(-1, 0)) || loses_to(place, ivec2(0, -1))) return;
        if (loses_to(place, ivec2(1, 0)) || loses_to(place, ivec2(0, 1))) return;
        if (counts(place)) insert(number);
        return;
    }
    uint found = scratch[found_counter()];
    if (number == 0u) pick_buffer[region.list] = uvec4(0u, 0u, 0u, found);
    if (found > region.capacity) return;
    for (uint entry = number; entry < region.table_size; entry += pixel_count()) {
        uint held = scratch[table_start() + entry];
        if (held != EMPTY) add_to_list(held - 1u);
    }
}
