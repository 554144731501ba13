// The main pass draws IDs instead of colours, so that picks can be checked against its picture.
#version 450
layout(location = 1) flat in uint pixel;
layout(location = 0) out uint picture;

void main() {
    picture = pixel;
}
