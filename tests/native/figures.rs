use crate::assert_says;
use serde_json::{Value, json};
use talweg::Report;
use talweg_core::report::{Body, Layer, Plot};
use talweg_gpu::surface::Renderer;
use talweg_view::{Drawing, Look, export};

fn run(spec: Value) -> Report {
    talweg::run(&spec).expect("a report")
}

fn body<'a>(report: &'a Report, id: &str) -> &'a Body {
    &report.figure(id).expect("the figure").body
}

fn plot<'a>(report: &'a Report, id: &str) -> &'a Plot {
    let Body::Plot(plot) = body(report, id) else { panic!("{id} is no plot") };
    plot
}

fn spec_opened_at(drawing: &Drawing, pixel: [f64; 2]) -> Value {
    drawing.opened(pixel).expect("JSON").expect("a spec")
}

#[test]
fn fields_are_the_same_on_gpu_and_cpu() {
    for (formula, undefined_share) in [("x^3+y^2", 0.0), ("tanh(1000x)", 0.0), ("log(x)", 0.5), ("exp(40x*y)", 0.0)] {
        let [gpu, cpu] = ["gpu", "cpu"].map(|backend| {
            run(json!({"formula": formula, "bounds": [[-2, 2], [-2, 2]], "runs": [], "backend": backend}))
        });
        let gpu = gpu.arrays.get("field");
        let cpu = cpu.arrays.get("field");
        assert!(
            gpu.iter().zip(cpu).all(|(a, b)| (a.is_nan() && b.is_nan()) || (a - b).abs() <= 1e-4 * b.abs().max(1.0)),
            "{formula}"
        );
        assert!(
            (cpu.iter().filter(|value| value.is_nan()).count() as f64 / cpu.len() as f64 - undefined_share).abs()
                < 0.01
        );
    }
}

#[test]
fn healthy_curves_stay_readable_beside_extreme_ones() {
    let runs = json!([{"lr": 1.5}, {"lr": 0.5}, {"lr": 0.01}]);
    for (measure, log, [least, most]) in [("gap", true, [1e-3, 4.0]), ("loss", false, [-1.2, 1.2])] {
        let report = run(json!({"formula": "x^2 - 1", "start": [1.4], "steps": 100, "runs": runs, "measure": measure}));
        let plot = plot(&report, "convergence");
        let axis = &plot.axes[1];
        assert!(axis.log == log && axis.range[0] >= least && axis.range[1] <= most, "{axis:?}");
        assert_eq!(plot.layers.iter().filter(|layer| matches!(layer, Layer::Series(_))).count(), 3);
    }
}

#[test]
fn a_paused_step_shows_live_terms_and_the_arrows_that_are_directions() {
    let paused = |optimizer| {
        run(json!({"formula": "x^2 + y^2", "start": [1, 2], "pause": 1, "runs": [{"optimizer": optimizer, "lr": 0.1}]}))
    };
    let report = paused("momentum");
    let Body::Table(table) = body(&report, "rule") else { panic!("no table") };
    let values: Vec<&str> = table.rows.iter().map(|row| row.cells[0].as_str()).collect();
    assert_eq!(values, ["0.1", "(1.6, 3.2)", "(3.4, 6.8)", "(0.46, 0.92)"]);
    for (optimizer, expected) in
        [("momentum", "−g −m step"), ("adam", "−g −m −m̂ step"), ("rhgd", "−g y step"), ("newton", "−g p step")]
    {
        let report = paused(optimizer);
        let arrows = plot(&report, "map")
            .layers
            .iter()
            .filter_map(|layer| if let Layer::Arrows(arrows) = layer { Some(&arrows.vectors) } else { None });
        assert_eq!(arrows.flatten().map(|(name, _)| name.as_str()).collect::<Vec<_>>().join(" "), expected);
    }
}

#[test]
fn a_click_opens_the_run_of_its_pixel() {
    let report = run(
        json!({"lab": "sweep", "preset": "quick", "backend": "cpu", "x": {"param": "lr", "range": [0.001, 0.004]}, "y": {"param": "momentum"}}),
    );
    let look = Look::default();
    let drawing = Drawing::new(body(&report, "map"), &report.arrays, &look).expect("a plot");
    let opened = run(spec_opened_at(&drawing, [drawing.area.right - 1.0, drawing.area.bottom - 1.0])).to_json();
    assert_eq!((&opened["spec"]["runs"][0]["lr"], &opened["spec"]["runs"][0]["momentum"]), (&json!(0.004), &json!(0)));
    assert_eq!(opened["result"]["runs"][0]["loss"][30], report.to_json()["result"]["loss"][0][31]);
}

#[test]
fn users_text_stays_text_in_every_export() {
    let label = "=1+1,\"</text><script>&'\\";
    let spec = json!({"preset": "quick", "runs": [{"label": label}]});
    let report = run(spec.clone());
    let look = Look::default();
    let svg =
        Drawing::new(body(&report, "map"), &report.arrays, &look)
            .expect("a plot")
            .svg(label, f64::INFINITY, &|_| String::new());
    let document = roxmltree::Document::parse(&svg).expect("well-formed SVG");
    assert!(document.descendants().any(|node| node.has_tag_name("text") && node.text().map(str::trim) == Some(label)));
    assert_says(
        &export::csv(body(&report, "map"), &report.arrays),
        "run,step,x,y,loss\n\"'=1+1,\"\"</text><script>&'\\\",0,-0.5,-1.1,",
    );
    assert_says(
        &talweg_pytorch::script(&talweg::labs::prepare(&spec).expect("a spec").spec).expect("a script").text,
        r#""=1+1,\x22</text><script>&'\x5c","#,
    );
}

#[test]
fn the_surface_shader_matches_its_cpu_twin() {
    const SIZE: [usize; 2] = [384, 256];
    let report = run(json!({"preset": "quick"}));
    let look = Look::default();
    let scene = Drawing::new(body(&report, "surface"), &report.arrays, &look)
        .and_then(|drawing| drawing.surface())
        .expect("a surface");
    let gpu = pollster::block_on(talweg_gpu::Gpu::request()).expect("an adapter");
    let size = wgpu::Extent3d { width: SIZE[0] as u32, height: SIZE[1] as u32, depth_or_array_layers: 1 };
    let target = gpu.device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size,
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::Rgba8Unorm,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
        view_formats: &[],
        texture_binding_view_dimension: None,
    });
    Renderer::new(&gpu, target.format()).draw(&gpu, &scene, &target);
    let buffer = gpu.buffer(4 * SIZE[0] * SIZE[1], wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST);
    let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * size.width), ..Default::default() };
    let mut encoder = gpu.device.create_command_encoder(&Default::default());
    encoder.copy_texture_to_buffer(
        target.as_image_copy(),
        wgpu::TexelCopyBufferInfo { buffer: &buffer.0, layout },
        size,
    );
    gpu.queue.submit([encoder.finish()]);

    let drawn = pollster::block_on(gpu.read::<u8>(&buffer)).expect("pixels");
    let twin = scene.rasterize(SIZE).rgba;
    let covered = twin.chunks(4).filter(|pixel| pixel[3] > 0).count();
    let differing =
        drawn.chunks(4).zip(twin.chunks(4)).filter(|(a, b)| a.iter().zip(*b).any(|(a, b)| a.abs_diff(*b) > 16)).count();
    // Only the GPU smooths edges.
    assert!(covered > 20_000 && differing < covered / 15, "{differing} of {covered} pixels differ");
}

#[test]
fn a_pixel_of_a_maximizing_sweep_opens_a_maximizing_run() {
    let report =
        run(json!({"lab": "sweep", "formula": "-x^2 - y^2", "goal": "max", "resolution": 2, "backend": "cpu"}));
    let look = Look::default();
    let drawing = Drawing::new(body(&report, "map"), &report.arrays, &look).expect("a plot");
    let opened = run(spec_opened_at(&drawing, [drawing.area.left + 1.0, drawing.area.bottom - 1.0])).to_json();
    assert_eq!(opened["result"]["runs"][0]["loss"][200].as_f64(), Some(report.arrays.get("loss")[0]));
}
