"""Carries masks from images onto a mesh's faces, as one does with a 2D segmenter's output: back_project.py OUT.png

Here the mesh is a hill, and a test for redness stands in for the segmenter.
"""

import sys

import numpy as np
from PIL import Image

import vkpick

SIZE = (320, 240)


def hill(cells: int = 60) -> tuple[np.ndarray, np.ndarray]:
    x, z = np.meshgrid(*[np.linspace(-1, 1, cells + 1)] * 2)
    vertices = np.stack([x, 0.6 * np.exp(-4 * (x**2 + z**2)), z], -1).reshape(-1, 3)
    near = (np.arange(cells)[:, None] * (cells + 1) + np.arange(cells)).ravel()
    far = near + cells + 1
    return vertices, np.stack([near, far, near + 1, near + 1, far, far + 1], 1).reshape(-1, 3)


def back_project(elements: np.ndarray, masks: np.ndarray, face_count: int) -> np.ndarray:
    """For each face, whether most of the pixels that show it, over all views, are in the masks."""
    shown = elements != vkpick.NO_ELEMENT
    pixels = np.bincount(elements[shown], minlength=face_count)
    votes = np.bincount(elements[shown & masks], minlength=face_count)
    return 2 * votes > pixels


def find_red_faces(vertices: np.ndarray, faces: np.ndarray, colors: np.ndarray) -> np.ndarray:
    scene = vkpick.Scene()
    scene.add_mesh(vertices, faces, vertex_colors=colors)
    turns = np.linspace(0, 2 * np.pi, 8, endpoint=False)
    cameras = [vkpick.Camera.look_at((2 * np.cos(turn), 2, 2 * np.sin(turn)), (0, 0, 0)) for turn in turns]
    out = vkpick.Renderer(scene).render(cameras, SIZE, ("color", "elements"))
    is_red = out.color[..., 0] > 1.3 * out.color[..., 1]
    return back_project(out.elements, is_red, len(faces))


def main(picture: str) -> None:
    vertices, faces = hill()
    is_summit = vertices[:, 1] > 0.3
    is_red = find_red_faces(vertices, faces, np.where(is_summit[:, None], (220, 40, 40), (170, 170, 170)))
    print(f"{is_red.sum()} of {len(faces)} faces are red")

    parts = vkpick.Scene()
    parts.add_mesh(vertices + np.array([0, 0.3, 0]), faces[is_red], color=(60, 120, 230))
    parts.add_mesh(vertices, faces[~is_red])
    Image.fromarray(vkpick.Renderer(parts).render(parts.overview(SIZE), SIZE, "color").color[0]).save(picture)


if __name__ == "__main__":
    main(sys.argv[1])
