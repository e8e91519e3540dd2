//! Decides which model each kernel is analysed with.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::{Arc, Mutex, PoisonError};

use warpwave_findings::KernelReport;
use warpwave_frontends::{InstructionSet, Listing, Section, Vendor};
use warpwave_gate::first_few;
use warpwave_ir::{Code, Diagnostic, printable};
use warpwave_models::{Catalog, Device, Machine, ModelError};

use crate::Options;

pub(crate) struct Target {
    pub machine: Machine,
    pub instruction_set: InstructionSet,
    /// Where no device is chosen: those that would give other figures.
    pub other_machines: Vec<Machine>,
}

pub(crate) struct Job<'l> {
    pub section: &'l Section,
    pub target: Arc<Target>,
    /// Says so where the target is not the one that the listing names.
    pub caveat: Option<Diagnostic>,
}

pub(crate) struct Assignment<'l> {
    pub jobs: Vec<Job<'l>>,
    /// For each target that is not known: the line of its first kernel, and a message.
    pub left_out: Vec<(u32, String)>,
}

pub(crate) struct Targets {
    catalog: Catalog,
    asked: Option<Arc<Target>>,
    /// Those that were named with it, such as `xnack-`.
    features: Vec<String>,
    devices: Vec<Device>,
    /// Each model file with its target.
    model_files: Vec<(String, String)>,
    is_for_some_kernels: bool,
    /// The targets that devices and model files stand for, where a listing names none.
    implied: Vec<Arc<Target>>,
    loaded: Mutex<HashMap<String, Arc<Target>>>,
}

impl Targets {
    pub fn new(options: &Options) -> Result<Self, String> {
        let mut catalog = Catalog::default();
        let added = options.models.iter().map(|(origin, text)| catalog.add(origin, text));
        let added = added.collect::<Result<Vec<_>, _>>().map_err(|error| error.to_string())?;
        let devices = options.devices.iter().map(|name| Catalog::device(name));
        let devices = devices.collect::<Result<Vec<_>, _>>().map_err(|error| error.to_string())?;
        if let Some(twin) = devices
            .iter()
            .find(|device| devices.iter().any(|other| other.target == device.target && other.id != device.id))
        {
            return Err(format!("more than one --device is a {}; give one for each target", twin.target));
        }
        let features = options.target.iter().flat_map(|name| name.split(':').skip(1)).map(str::to_lowercase).collect();
        let mut targets = Self {
            catalog,
            asked: None,
            features,
            devices,
            model_files: options.models.iter().map(|(origin, _)| origin.clone()).zip(added.clone()).collect(),
            is_for_some_kernels: options.is_for_some_kernels,
            implied: Vec::new(),
            loaded: Mutex::default(),
        };
        targets.asked = options.target.as_deref().map(|name| targets.load(name)).transpose()?;
        let implied = targets.devices.iter().map(|device| &device.target).chain(&added);
        targets.implied = implied.map(|name| targets.load(name)).collect::<Result<_, _>>()?;
        Ok(targets)
    }

    /// Where the listing holds code for the target that was asked for, that vendor's other code is left out.
    /// A fault comes with its line.
    pub fn assign<'l>(
        &self,
        listing: &Listing,
        mut sections: Vec<&'l Section>,
    ) -> Result<Assignment<'l>, (u32, String)> {
        let asked_for = |vendor| self.asked.as_ref().filter(|asked| asked.instruction_set.vendor() == vendor);
        let is_asked_for = |section: &Section| section.target.as_deref().is_some_and(|name| self.is_asked_for(name));
        if self.asked.is_some() && listing.sections().iter().any(is_asked_for) {
            sections.retain(|section| {
                section.target.is_none() || asked_for(section.vendor).is_none() || is_asked_for(section)
            });
        }
        let is_unknown = |section: &&Section| {
            section.target.is_some() && asked_for(section.vendor).is_none() && !self.is_known(section)
        };
        let (unknown, sections): (Vec<_>, Vec<_>) = sections.into_iter().partition(is_unknown);
        let mut by_target: BTreeMap<_, Vec<_>> = BTreeMap::new();
        unknown.into_iter().for_each(|section| by_target.entry(&section.target).or_default().push(section));
        let describe = |sections: Vec<&Section>| {
            let fault =
                ModelError::UnknownTarget { name: printable(sections[0].target.as_deref().unwrap_or_default()) };
            let names = first_few(&sections, 3, |section| printable(&section.name)).unwrap_or_default();
            (sections[0].line, format!("{fault}. Left out: {names}"))
        };
        let left_out = by_target.into_values().map(describe).collect();
        let mut guesses: HashMap<Vendor, String> = HashMap::new();
        let job = |section: &'l Section| {
            let caveat = |code, message| Some(Diagnostic::new(code, section.line, message));
            let mut implied = self.implied.iter().filter(|target| target.instruction_set.vendor() == section.vendor);
            let (target, caveat) = match (asked_for(section.vendor), &section.target, (implied.next(), implied.next()))
            {
                (Some(asked), Some(named), _) if !is_asked_for(section) => {
                    let message = format!(
                        "compiled for {named}, but analysed as {} because of --target",
                        asked.machine.model.target
                    );
                    (Ok(asked.clone()), caveat(Code::TargetOverridden, message))
                }
                (Some(target), ..) | (None, None, (Some(target), None)) => (Ok(target.clone()), None),
                (None, Some(named), _) => (self.load(named), None),
                (None, None, _) => {
                    let guess = || {
                        Catalog::likeliest_target(&listing.guess_instruction_set(section.vendor).name())
                            .unwrap_or_default()
                    };
                    let name = guesses.entry(section.vendor).or_insert_with(guess);
                    (
                        self.load(name),
                        caveat(
                            Code::GuessedTarget,
                            format!("the listing names no target; {name} is a guess from its opcodes: give --target"),
                        ),
                    )
                }
            };
            let target = target.map_err(|message| (section.line, message))?;
            if target.instruction_set.vendor() != section.vendor {
                return Err((
                    section.line,
                    format!("this code is not from the vendor of {}", target.machine.model.target),
                ));
            }
            Ok(Job { section, target, caveat })
        };
        Ok(Assignment { jobs: sections.into_iter().map(job).collect::<Result<_, _>>()?, left_out })
    }

    fn is_known(&self, section: &Section) -> bool {
        section.target.as_deref().is_some_and(|name| self.load(name).is_ok() || self.catalog.resolve(name).is_ok())
    }

    /// The name of the target that was asked for.
    pub fn asked(&self) -> Option<&str> {
        Some(&self.asked.as_ref()?.machine.model.target)
    }

    pub fn is_asked_for(&self, spelling: &str) -> bool {
        let contradicts = |own: &str| {
            let name = own.trim_end_matches(['+', '-']);
            self.features.iter().any(|asked| asked != own && asked.trim_end_matches(['+', '-']) == name)
        };
        self.asked().is_some_and(|asked| self.catalog.resolve(spelling).is_ok_and(|name| name == asked))
            && !spelling.split(':').any(contradicts)
    }

    /// Describes a target or device that was asked for and fits none of the kernels.
    pub fn unused(&self, reports: &[KernelReport]) -> Option<String> {
        let is_unused = |target: &str| reports.iter().all(|report| report.target != target);
        let asked = self.asked.iter().map(|asked| &asked.machine.model.target).find(|target| is_unused(target));
        let device = self
            .devices
            .iter()
            .filter(|_| !self.is_for_some_kernels)
            .find(|device| reports.iter().all(|report| report.device.id != device.id));
        asked.map(|target| format!("--target {target} fits none of the kernels: they are from the other vendor")).or_else(|| {
            device.map(|it| format!("--device {} is a {}, and no kernel is; add --target {1} to analyze the code as it is for that target", it.id, it.target))
        })
    }

    /// Describes a model file that has an effect on none of the kernels.
    pub fn unused_model<'r>(&self, reports: impl IntoIterator<Item = &'r KernelReport>) -> Option<String> {
        let targets = BTreeSet::from_iter(reports.into_iter().map(|report| report.target.as_str()));
        let used =
            Vec::from_iter(targets.iter().flat_map(|name| self.load(name)).flat_map(|it| it.machine.files.clone()));
        let may_be_for_others = |target| self.is_for_some_kernels && Catalog::default().resolve(target).is_ok();
        let (file, target) =
            self.model_files.iter().find(|(file, target)| !used.contains(file) && !may_be_for_others(target))?;
        Some(match targets.contains(target.as_str()) {
            true => {
                format!("{file} has no effect, since a later model file for {target} does not have it as its `parent`")
            }
            false => {
                format!("{file} is a model of {target}, and the kernels are for {}", Vec::from_iter(targets).join(", "))
            }
        })
    }

    /// In lower case. With no target, those of all.
    pub fn mnemonics(&self, target: Option<&str>) -> Vec<String> {
        let names = target.map_or_else(|| self.catalog.targets(), |target| vec![target.into()]);
        let of_target =
            |name: &String| Some(warpwave_frontends::mnemonics(self.load(name).ok()?.instruction_set, name));
        Vec::from_iter(BTreeSet::from_iter(names.iter().filter_map(of_target).flatten()))
    }

    fn load(&self, spelling: &str) -> Result<Arc<Target>, String> {
        let mut loaded = self.loaded.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(target) = loaded.get(spelling) {
            return Ok(target.clone());
        }
        let name = self.catalog.resolve(spelling).map_err(|error| error.to_string())?;
        let relative = Catalog::relatives().into_iter().find(|(own, _)| *own == name).map(|(_, relative)| relative);
        let device =
            self.devices.iter().find(|device| device.target == name || Some(&device.target) == relative.as_ref());
        let machine = self.catalog.machine(&name, device).map_err(|error| error.to_string())?;
        let others = device.is_none().then(|| self.catalog.other_machines(&machine)).transpose();
        let other_machines = others.map_err(|error| error.to_string())?.unwrap_or_default();
        let target =
            Arc::new(Target { instruction_set: machine.model.instruction_set.parse()?, machine, other_machines });
        loaded.insert(spelling.into(), target.clone());
        Ok(target)
    }
}
