//! Decides which model each kernel is analysed with.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::{Arc, Mutex, PoisonError};

use warpwave_frontends::{InstructionSet, Listing, Section, Vendor};
use warpwave_gate::first_few;
use warpwave_ir::{Code, Diagnostic, printable};
use warpwave_models::{Catalog, Device, Machine, ModelError};

use crate::error::OptionsError;
use crate::files;
use crate::options::Options;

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
    /// Each model file with its target, unless it holds only devices.
    model_files: Vec<(String, Option<String>)>,
    is_for_some_kernels: bool,
    /// The targets that devices and model files stand for, where a listing names none.
    implied: Vec<Arc<Target>>,
    loaded: Mutex<HashMap<String, Arc<Target>>>,
}

impl Targets {
    pub fn new(options: &Options) -> Result<Self, OptionsError> {
        let mut catalog = Catalog::default();
        let mut model_files = Vec::new();
        for (origin, text) in options.models.iter().chain(&files::read_all(&options.model_files)?) {
            model_files.push((origin.clone(), catalog.add(origin, text)?));
        }
        let devices = options.devices.iter().map(|name| catalog.device(name)).collect::<Result<Vec<_>, _>>()?;
        if let Some(twin) = devices
            .iter()
            .find(|device| devices.iter().any(|other| other.target == device.target && other.id != device.id))
        {
            return Err(OptionsError::TwoDevices { target: twin.target.clone() });
        }
        let features = options.target.iter().flat_map(|name| name.split(':').skip(1)).map(str::to_lowercase).collect();
        let mut targets = Self {
            catalog,
            asked: None,
            features,
            devices,
            model_files,
            is_for_some_kernels: options.is_for_some_kernels,
            implied: Vec::new(),
            loaded: Mutex::default(),
        };
        targets.asked = options.target.as_deref().map(|name| targets.load(name)).transpose()?;
        let added = targets.model_files.iter().flat_map(|(_, target)| target);
        let implied = targets.devices.iter().map(|device| &device.target).chain(added);
        targets.implied = implied.map(|name| targets.load(name)).collect::<Result<_, _>>()?;
        Ok(targets)
    }

    /// Where the listing holds code for the target that was asked for, that vendor's other code is left out.
    /// A fault comes with its line.
    pub fn assign<'l>(
        &self,
        listing: &Listing,
        mut sections: Vec<&'l Section>,
    ) -> Result<Assignment<'l>, (u32, OptionsError)> {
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
            let target = target.map_err(|error| (section.line, error))?;
            if target.instruction_set.vendor() != section.vendor {
                return Err((section.line, OptionsError::OtherVendor { target: target.machine.model.target.clone() }));
            }
            Ok(Job { section, target, caveat })
        };
        Ok(Assignment { jobs: sections.into_iter().map(job).collect::<Result<_, _>>()?, left_out })
    }

    fn is_known(&self, section: &Section) -> bool {
        section.target.as_deref().is_some_and(|name| self.load(name).is_ok() || self.catalog.resolve(name).is_ok())
    }

    /// That of the target that was asked for.
    pub fn asked_instruction_set(&self) -> Option<InstructionSet> {
        Some(self.asked.as_ref()?.instruction_set)
    }

    pub fn instruction_set_of(&self, target: &str) -> Option<InstructionSet> {
        Some(self.load(target).ok()?.instruction_set)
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

    /// True too where no device was asked for.
    pub fn is_on_asked_device(&self, target: &Target) -> bool {
        self.devices.iter().all(|device| device.id == target.machine.device.id)
    }

    /// A target or device that was asked for and fits none of the kernels.
    /// `used` has each kernel's target and device.
    pub fn unused(&self, used: &[(&str, &str)]) -> Option<OptionsError> {
        if let Some(target) = self.asked().filter(|target| used.iter().all(|(own, _)| own != target)) {
            return Some(OptionsError::UnusedTarget { target: target.into() });
        }
        let mut devices = self.devices.iter().filter(|_| !self.is_for_some_kernels);
        let device = devices.find(|device| used.iter().all(|(_, own)| *own != device.id))?;
        Some(OptionsError::UnusedDevice { id: device.id.clone(), target: device.target.clone() })
    }

    /// A model file that has an effect on none of the kernels. One with a device for their targets counts as used.
    pub fn unused_model<'t>(&self, targets: impl IntoIterator<Item = &'t str>) -> Option<OptionsError> {
        let targets = BTreeSet::from_iter(targets);
        let mut used_files = BTreeSet::new();
        for target in targets.iter().flat_map(|name| self.load(name)) {
            let Machine { model, device, files, .. } = &target.machine;
            let devices =
                self.catalog.devices().iter().filter(|it| [&model.target, &device.target].contains(&&it.target));
            used_files.extend(devices.flat_map(|it| &it.files).chain(files).cloned());
        }
        let may_be_for_others = |target: &Option<String>| {
            self.is_for_some_kernels && target.as_ref().is_none_or(|it| Catalog::default().resolve(it).is_ok())
        };
        let mut files = self.model_files.iter().cloned();
        let (file, target) = files.find(|(file, target)| !used_files.contains(file) && !may_be_for_others(target))?;
        let used = Vec::from_iter(targets.into_iter().map(String::from));
        Some(match target {
            Some(target) if used.contains(&target) => OptionsError::ReplacedModel { file, target },
            Some(target) => OptionsError::UnusedModel { file, target, used },
            None => OptionsError::UnusedDevices { file, used },
        })
    }

    /// In lower case. With no target, those of all.
    pub fn mnemonics(&self, target: Option<&str>) -> Vec<String> {
        let names = target.map_or_else(|| self.catalog.targets(), |target| vec![target.into()]);
        let of_target =
            |name: &String| Some(warpwave_frontends::mnemonics(self.load(name).ok()?.instruction_set, name));
        Vec::from_iter(BTreeSet::from_iter(names.iter().filter_map(of_target).flatten()))
    }

    pub fn load(&self, spelling: &str) -> Result<Arc<Target>, OptionsError> {
        let mut loaded = self.loaded.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(target) = loaded.get(spelling) {
            return Ok(target.clone());
        }
        let name = self.catalog.resolve(spelling)?;
        let relative = Catalog::relatives().into_iter().find(|(own, _)| *own == name).map(|(_, relative)| relative);
        let device =
            self.devices.iter().find(|device| device.target == name || Some(&device.target) == relative.as_ref());
        let machine = self.catalog.machine(&name, device)?;
        let others = device.is_none().then(|| self.catalog.other_machines(&machine)).transpose();
        let other_machines = others?.unwrap_or_default();
        let instruction_set = machine.model.instruction_set.parse()?;
        let target = Arc::new(Target { instruction_set, machine, other_machines });
        loaded.insert(spelling.into(), target.clone());
        Ok(target)
    }
}
