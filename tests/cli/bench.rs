//! What `bench` reports. How long anything takes is not tested.

use crate::support::{FRONT, Folder, json_lines};

#[test]
fn every_figure_is_reported() {
    let folder = Folder::new();
    folder.write("pixels.txt", "40,30\n0,0\n15,15\n0,1\n41,31\n");
    let options = "--pixels pixels.txt --picks 4 --frames 3 --rect 0,0,40,30 --through --json \
                   --snap vertex,edge --section 1,0,0,2 --cap";
    let figures = &folder.run(&format!("bench {FRONT} {options}"))[0];
    let timed = [
        "floor_us",
        "pick_us",
        "hit_us",
        "batch_us",
        "select_ms",
        "snap_us",
        "plane_ms",
        "frame_ms",
        "hover_frame_ms",
    ];
    for spread in timed.map(|key| &figures[key]) {
        assert!(
            spread["median"].as_f64() > Some(0.0)
                && spread["p99"].as_f64() >= spread["median"].as_f64(),
            "{figures}"
        );
    }
    assert_eq!(
        ["picks", "hits", "batch_size", "frames"].map(|key| figures[key].as_u64().unwrap()),
        [4, 2, 4, 3]
    );
    assert!(
        ["load_s", "gpu_memory_mb"]
            .iter()
            .all(|key| figures[key].as_f64() > Some(0.0))
    );
    assert_eq!(
        figures["peak_rss_mb"].as_f64() > Some(1.0),
        cfg!(target_os = "linux")
    );
    assert!(!figures["passes_ms"].as_object().unwrap().is_empty());
}

#[test]
fn a_cpu_method_without_frames_needs_no_driver() {
    let figures = &json_lines(
        &mut Folder::new().without_driver("bench squares.obj --method ray --frames 0 --json"),
    )[0];
    assert!(
        figures["floor_us"].is_null()
            && figures["frame_ms"].is_null()
            && figures["pick_us"].is_object()
    );
}

#[test]
fn a_sweep_charts_each_count_up_to_the_one_given() {
    let folder = Folder::new();
    let options = "--count 150 --size 64x36 --picks 2 --frames 1 --sweep chart.svg --json";
    let sweep = folder.run(&format!("bench --demo crowd {options}"))[0]["sweep"].clone();
    assert_eq!(
        sweep
            .as_array()
            .unwrap()
            .iter()
            .map(|point| &point["objects"])
            .collect::<Vec<_>>(),
        [100, 150]
    );
    let chart = String::from_utf8(folder.read("chart.svg")).unwrap();
    assert!(
        chart.starts_with("<svg")
            && chart.contains("frame")
            && chart.matches("<circle").count() == 4
    );
}
