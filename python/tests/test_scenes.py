"""Loading, editing, saving and pickling."""

import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest
from support import ASSETS, FAR, FRONT, NEAR, SIZE, SQUARE, ids_of, painted, placed

import vkpick
from vkpick import Camera, Renderer, Scene


def test_objects_know_their_names_classes_and_files(scene: Scene) -> None:
    [fox] = scene.append(vkpick.load(ASSETS / "fox.md2"), placed(x=2), class_id=3)
    assert (scene.ids, len(scene), fox in scene) == ([1, 2, 3], 3, True)
    assert (scene.name(1), scene.class_id(1), scene.file(1)) == ("near", 7, None)
    assert (scene.class_id(fox), scene.file(fox)) == (3, ASSETS / "fox.md2")
    assert scene.transform(fox)[0, 3] == 2
    assert scene.bounds([2]).tolist() == [[-3, -2, 0], [3, 2, 0]]
    assert Scene().bounds() is None


def test_an_id_is_never_used_twice(scene: Scene) -> None:
    scene.remove(2)
    assert scene.append(scene) == [3]
    assert scene.class_id(3) == 7
    scene.remove(3)
    assert scene.add_mesh(*SQUARE) == 4
    for unknown in (0, -1, 2, 2**40):
        with pytest.raises(KeyError, match=f"ID {unknown}"):
            scene.set_visible(unknown, False)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"faces": [[0, 1, 4]]}, "vertex 4"),
        ({"faces": [[0, 1, -1]]}, "faces must be from 0"),
        ({"faces": [[0, 1, 2, 3]]}, "3, 2 or 1"),
        ({"vertices": SQUARE[0][:, :2]}, r"shape \[N, 3\]"),
        ({"vertices": SQUARE[0] * np.nan}, "finite"),
        ({"transform": placed(x=1).T}, "last column"),
        ({"color": (300, 0, 0)}, "0 to 255"),
        ({"texture": np.zeros((2, 2, 3))}, "needs uvs"),
        ({"class_id": -1}, "class"),
    ],
)
def test_a_refused_mesh_changes_nothing(scene: Scene, arguments: dict[str, object], message: str) -> None:
    with pytest.raises(ValueError, match=message):
        scene.add_mesh(**{"vertices": SQUARE[0], "faces": SQUARE[1], **arguments})
    assert scene.add_mesh(*SQUARE) == 3


def test_bad_files_raise_what_python_users_expect(tmp_path: Path) -> None:
    with pytest.raises(FileNotFoundError, match=r"absent\.glb"):
        vkpick.load(tmp_path / "absent.glb")
    (tmp_path / "cut.glb").write_bytes((ASSETS / "astronaut.glb").read_bytes()[:999])
    with pytest.raises(vkpick.LoadError, match=r"cut\.glb"):
        vkpick.load(tmp_path / "cut.glb")
    (tmp_path / "bare.obj").write_text("mtllib gone.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl a\nf 1 2 3\n")
    with pytest.warns(vkpick.FileWarning, match=r"gone\.mtl"):
        vkpick.load(tmp_path / "bare.obj")
    with pytest.raises(vkpick.LoadError, match="strict"):
        vkpick.load(tmp_path / "bare.obj", strict=True)


def test_a_saved_scene_loads_to_the_same_mask(scene: Scene, tmp_path: Path) -> None:
    scene.save(tmp_path / "squares.glb")
    assert (ids_of(Renderer(vkpick.load(tmp_path / "squares.glb"))) == painted(FAR, NEAR)).all()


def test_a_section_cuts(scene: Scene, renderer: Renderer) -> None:
    scene.set_sections([[0, 0, 1, 0.5]])
    assert (ids_of(renderer) == painted(FAR)).all()
    scene.set_sections([])
    assert (ids_of(renderer) == painted(FAR, NEAR)).all()


def test_cameras_convert_and_pickle() -> None:
    K = [[500, 0, 319.5], [0, 510, 200], [0, 0, 1]]
    R, t = [[0, -1, 0], [0, 0, -1], [1, 0, 0]], [[1], [2], [3]]
    camera = Camera.from_opencv(K, R, t)
    for found, given in zip(camera.to_opencv((640, 480)), (K, R, np.ravel(t)), strict=True):
        assert np.allclose(found, given)
    assert pickle.loads(pickle.dumps(camera)) == camera
    with pytest.raises(ValueError, match="rotation"):
        Camera.from_opencv(K, np.ones((3, 3)), t)
    with pytest.raises(ValueError, match="field of view"):
        Camera.look_at((0, 0, 1), (0, 0, 0), fov=200)
    with pytest.raises(ValueError, match="parallel"):
        FRONT.to_opencv(SIZE)


def test_a_pickle_holds_its_files_and_gives_the_same_images_and_ids(scene: Scene, tmp_path: Path) -> None:
    shutil.copytree(ASSETS, tmp_path / "models")
    models = vkpick.load(tmp_path / "models/astronaut.glb", tmp_path / "models/fox.md2")
    *_, fox = scene.append(models, placed(z=2), class_id=4)
    scene.set_transform(fox, placed(x=2, z=2) @ np.diag([*[2 / np.ptp(scene.bounds([fox]))] * 3, 1]))
    # A copy in the same place ties in depth, so the draw order decides between them.
    scene.remove(1)
    scene.add_instance(2, scene.transform(2))
    scene.set_visible(scene.add_mesh(*SQUARE, placed(z=4)), False)
    scene.remove(scene.add_mesh(*SQUARE))
    scene.set_time(0.4)
    scene.set_sections([[1, 0, 0, 2.5]], cap=True)

    pickled = pickle.dumps(scene)
    shutil.rmtree(tmp_path / "models")
    copy = pickle.loads(pickle.dumps(pickle.loads(pickled)))
    names = ("color", "ids", "classes", "depth", "elements", "uvs")
    wanted, found = (Renderer(one, validate=True).render(FRONT, SIZE, names) for one in (scene, copy))
    assert fox in wanted.ids
    for name in names:
        assert (getattr(found, name) == getattr(wanted, name)).all(), name
    assert [(id, copy.label(id), copy.file(id)) for id in copy.ids] == [
        (id, scene.label(id), scene.file(id)) for id in scene.ids
    ]
    assert copy.append(models) == scene.append(models)
    with pytest.raises(vkpick.LoadError, match="changed or gone"):
        pickle.dumps(scene)


def test_a_scan_in_a_folder_knows_its_up_axis_and_file_also_after_a_pickle(tmp_path: Path) -> None:
    (tmp_path / "site").mkdir()
    (tmp_path / "site/points.xyz").write_text("0 0 0\n1 1 1\n")
    loaded = vkpick.load(tmp_path / "site")
    for scene in (loaded, pickle.loads(pickle.dumps(loaded))):
        assert (scene.unit, scene.up, scene.overview(SIZE).up) == (None, (0, 0, 1), (0, 0, 1))
        assert scene.file(1) == tmp_path / "site/points.xyz"


def test_an_ifc_is_read_in_a_child_process_with_its_properties(tmp_path: Path) -> None:
    records = [
        "IFCCARTESIANPOINT((0.,0.,0.))",
        "IFCAXIS2PLACEMENT3D(#1,$,$)",
        "IFCDIRECTION((0.,0.,1.))",
        "IFCRECTANGLEPROFILEDEF(.AREA.,$,$,2.,1.)",
        "IFCEXTRUDEDAREASOLID(#4,#2,#3,3.)",
        "IFCSHAPEREPRESENTATION($,'Body','SweptSolid',(#5))",
        "IFCPRODUCTDEFINITIONSHAPE($,$,(#6))",
        "IFCWALL('guid',$,'North',$,$,$,#7,$,$)",
    ]
    data = "".join(f"#{number}={record};\n" for number, record in enumerate(records, 1))
    path = tmp_path / "wall.ifc"
    path.write_text(f"ISO-10303-21;HEADER;FILE_SCHEMA(('IFC4'));ENDSEC;DATA;\n{data}ENDSEC;END-ISO-10303-21;")
    scene = vkpick.load(path)
    assert (scene.name(1), scene.properties(1)) == ("North", {"class": "IfcWall", "guid": "guid"})
    with pytest.raises(vkpick.TooLargeError, match="stopped at its limit"):
        vkpick.load(path, time_limit=0)


def test_a_pickle_of_the_first_version_still_opens() -> None:
    scene, camera = pickle.loads(Path(__file__).with_name("version-1.pickle").read_bytes())
    assert (scene.ids, scene.class_id(2), scene.file(3)) == ([2, 3], 7, Path("far.obj"))
    assert (Renderer(scene).render(camera, SIZE).ids == painted((3, *FAR[1:]), (2, *NEAR[1:]))).all()
