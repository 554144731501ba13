// Writes a region's answer into host memory: the objects that touch it and do not leave it.
#version 460
#include "abi/records.glsl"

layout(local_size_x = 128) in;

layout(push_constant) uniform RegionResultConstants {
    Words touching;
    Words leaving;
    WritableWords result;
    uint word_count;
};

void main() {
    uint word = gl_GlobalInvocationID.x;
    if (word < word_count) result.at[word] = touching.at[word] & ~leaving.at[word];
}
