//! The machine's own adapter, watched.

use std::sync::{Arc, Mutex};
use talweg_core::device::{Device, DeviceProvider, GpuResult, LoadedJob, LoadedKernel};
use talweg_core::executor::{Job, Task};
use talweg_core::kernel::{Program, Tables};
use talweg_gpu::Devices;
use talweg_lab::{Catalogue, Session};

/// Notes every shader that it is given. By default it passes for hardware, so that `auto` takes it.
#[derive(Clone, Default)]
pub struct Watched {
    pub devices: Devices,
    pub is_software: bool,
    pub sources: Arc<Mutex<Vec<String>>>,
}

struct Disguised {
    gpu: Arc<dyn Device>,
    provider: Watched,
}

impl Watched {
    pub fn session(&self) -> Session {
        let catalogue =
            Catalogue(&[talweg_landscapes::LABS, talweg_covering::LABS, talweg_methods::LABS, talweg_networks::LABS]);
        Session::new(catalogue, Arc::new(self.clone()))
    }

    pub fn record(&self, source: String) {
        let mut sources = self.sources.lock().expect("no panic");
        if !sources.contains(&source) {
            sources.push(source);
        }
    }
}

impl DeviceProvider for Watched {
    fn device(&self) -> Task<'_, GpuResult<Arc<dyn Device>>> {
        Box::pin(async { Ok(Arc::new(Disguised { gpu: self.devices.device().await?, provider: self.clone() }) as _) })
    }
}

impl Device for Disguised {
    fn name(&self) -> String {
        self.gpu.name()
    }

    fn is_software(&self) -> bool {
        self.provider.is_software
    }

    fn load_job<'a>(&'a self, job: &'a Job) -> Task<'a, GpuResult<Box<dyn LoadedJob + 'a>>> {
        for (source, _) in &job.kernels {
            self.provider.record([include_str!("../../shaders/job.wgsl"), source].concat());
        }
        self.gpu.load_job(job)
    }

    fn load<'a>(
        self: Arc<Self>,
        program: &'a Program,
        tables: &'a Tables,
        cells: usize,
        resumes: bool,
    ) -> Task<'a, GpuResult<Box<dyn LoadedKernel>>> {
        self.provider.record(program.wgsl(1, false));
        self.provider.record(program.wgsl(2, true));
        Arc::clone(&self.gpu).load(program, tables, cells, resumes)
    }
}
