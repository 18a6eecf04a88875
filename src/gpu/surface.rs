//! Draws a surface with `shaders/surface.wgsl`.

use crate::Gpu;
use talweg_view::surface::{BANDS, Scene, Vertex};
use wgpu::{BufferUsages, TextureFormat};

const SAMPLES: u32 = 4;
const DEPTH: TextureFormat = TextureFormat::Depth24Plus;

pub struct Renderer {
    pipeline: wgpu::RenderPipeline,
}

impl Renderer {
    pub fn new(gpu: &Gpu, format: TextureFormat) -> Self {
        let module = gpu.shader(include_str!("../../shaders/surface.wgsl"));
        let vertices = wgpu::VertexBufferLayout {
            array_stride: size_of::<Vertex>() as u64,
            step_mode: wgpu::VertexStepMode::Vertex,
            attributes: &wgpu::vertex_attr_array![0 => Float32x4],
        };
        let pipeline = gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: None,
            vertex: wgpu::VertexState {
                module: &module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &[Some(vertices)],
            },
            fragment: Some(wgpu::FragmentState {
                module: &module,
                entry_point: None,
                compilation_options: Default::default(),
                targets: &[Some(format.into())],
            }),
            primitive: wgpu::PrimitiveState::default(),
            depth_stencil: Some(wgpu::DepthStencilState {
                format: DEPTH,
                depth_write_enabled: Some(true),
                depth_compare: Some(wgpu::CompareFunction::Less),
                stencil: wgpu::StencilState::default(),
                bias: wgpu::DepthBiasState::default(),
            }),
            multisample: wgpu::MultisampleState { count: SAMPLES, ..Default::default() },
            multiview_mask: None,
            cache: None,
        });
        Self { pipeline }
    }

    /// Replaces the contents of `target`, leaving it transparent around the surface.
    pub fn draw(&self, gpu: &Gpu, scene: &Scene, target: &wgpu::Texture) {
        let colours = scene
            .colours
            .map(|[r, g, b]| [r, g, b].map(|channel| f64::from(channel) / 255.0))
            .map(|[r, g, b]| [r, g, b, BANDS as f64]);
        let style: Vec<f32> = scene.projection.iter().chain(&colours).flatten().map(|&entry| entry as f32).collect();
        let style = gpu.buffer_of(&style, BufferUsages::UNIFORM);
        let vertices = gpu.buffer_of(&scene.vertices, BufferUsages::VERTEX);
        let triangles = gpu.buffer_of(&scene.triangles, BufferUsages::INDEX);
        let [multisampled, depth] = [target.format(), DEPTH].map(|format| {
            gpu.device.create_texture(&wgpu::TextureDescriptor {
                label: None,
                size: target.size(),
                mip_level_count: 1,
                sample_count: SAMPLES,
                dimension: wgpu::TextureDimension::D2,
                format,
                usage: wgpu::TextureUsages::RENDER_ATTACHMENT,
                view_formats: &[],
                texture_binding_view_dimension: None,
            })
        });
        let [multisampled_view, depth_view, target_view] =
            [&multisampled, &depth, target].map(|texture| texture.create_view(&Default::default()));

        let mut encoder = gpu.device.create_command_encoder(&wgpu::CommandEncoderDescriptor::default());
        {
            let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                    view: &multisampled_view,
                    depth_slice: None,
                    resolve_target: Some(&target_view),
                    ops: wgpu::Operations {
                        load: wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT),
                        store: wgpu::StoreOp::Discard,
                    },
                })],
                depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                    view: &depth_view,
                    depth_ops: Some(wgpu::Operations { load: wgpu::LoadOp::Clear(1.0), store: wgpu::StoreOp::Discard }),
                    stencil_ops: None,
                }),
                ..Default::default()
            });
            pass.set_pipeline(&self.pipeline);
            pass.set_bind_group(0, &gpu.bind(&self.pipeline.get_bind_group_layout(0), &[&style]), &[]);
            pass.set_vertex_buffer(0, vertices.0.slice(..));
            pass.set_index_buffer(triangles.0.slice(..), wgpu::IndexFormat::Uint32);
            pass.draw_indexed(0..3 * scene.triangles.len() as u32, 0, 0..1);
        }
        gpu.queue.submit([encoder.finish()]);
        multisampled.destroy();
        depth.destroy();
    }
}
