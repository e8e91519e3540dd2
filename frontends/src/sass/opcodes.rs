//! Says what each opcode is.

use warpwave_ir::{Class, Space};

/// Which leading operands are results.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Results {
    None,
    /// The first register, with the predicates on either side of it.
    Register,
    /// This many operands.
    First(usize),
    AllButLast,
}

#[derive(Clone, Copy)]
pub(super) struct Opcode {
    pub class: Class,
    pub results: Results,
    pub space: Option<Space>,
}

/// `base` is the mnemonic up to its first dot, in upper case.
impl Opcode {
    /// A few modifiers make another kind of instruction.
    pub(super) fn with_modifiers(self, mnemonic: Mnemonic) -> Self {
        match (mnemonic.base, mnemonic.modifiers().next()) {
            ("UBLKCP", Some("G")) => Self { class: Class::GlobalStore, ..self },
            ("SYNCS", Some("CCTL")) => Self { results: Results::None, ..self },
            _ => self,
        }
    }
}

pub(super) fn lookup(base: &str) -> Option<Opcode> {
    use Class::*;
    let plain = |class| Opcode { class, results: Results::Register, space: None };
    let yields = |class, results| Opcode { class, results, space: None };
    let silent = |class| yields(class, Results::None);
    let load = |class, space| Opcode { space: Some(space), ..plain(class) };
    let store = |class, space| Opcode { space: Some(space), ..silent(class) };
    Some(match base {
        "FFMA" | "FFMA32I" | "FADD" | "FADD32I" | "FMUL" | "FMUL32I" | "FSWZADD" | "RRO" | "FHFMA" | "FHADD" => {
            plain(Fp32)
        }
        "FFMA2" | "FADD2" | "FMUL2" => plain(Fp32Packed),
        "HFMA2" | "HFMA2_32I" | "HADD2" | "HADD2_32I" | "HMUL2" | "HMUL2_32I" | "HSET2" | "HMNMX2" => plain(Fp16),
        "HSETP2" => yields(Fp16, Results::First(2)),
        "DFMA" | "DADD" | "DMUL" | "DMNMX" | "DSET" => plain(Fp64),
        "DSETP" => yields(Fp64, Results::First(2)),
        "IDP" | "IDP4A" => plain(Dot),
        "HMMA" | "IMMA" | "DMMA" | "QMMA" | "OMMA" | "BMMA" => plain(Matrix),
        "HGMMA" | "QGMMA" | "IGMMA" | "BGMMA" => plain(MatrixAsync),
        "UTCHMMA" | "UTCQMMA" | "UTCIMMA" | "UTCOMMA" => silent(MatrixAsync),

        "IADD" | "IADD3" | "IADD32I" | "VIADD" | "IABS" | "LOP" | "LOP3" | "LOP32I" | "PRMT" | "P2R" | "R2P" => {
            plain(Integer)
        }
        "SHL" | "SHR" | "SHF" | "BFE" | "BFI" | "BMSK" | "SGXT" | "ISCADD" | "ISCADD32I" | "LEA" | "VABSDIFF"
        | "VABSDIFF4" | "VADD" | "VMAD" | "VSHL" | "VSHR" | "VSET" => plain(Shift),
        "XMAD" | "IMAD" | "IMAD32I" | "IMADSP" | "IMUL" | "IMUL32I" => plain(Multiply),
        "MOV" | "MOV32I" | "SEL" | "FSEL" | "CS2R" | "LEPC" => plain(Move),
        "FMNMX" | "FMNMX3" | "IMNMX" | "VMNMX" | "VIMNMX" | "VIMNMX3" | "VIADDMNMX" | "VHMNMX" => plain(MinMax),
        "FSET" | "ISET" | "FCMP" | "ICMP" | "CSET" | "PSET" => plain(Compare),
        "FSETP" | "ISETP" | "PSETP" | "CSETP" | "VSETP" | "PLOP3" => yields(Compare, Results::First(2)),
        "VOTE" | "VOTEU" => yields(Lane, Results::AllButLast),
        "R2UR" | "ELECT" | "CREDUX" => plain(Lane),
        "F2F" | "F2I" | "I2F" | "I2I" | "FRND" | "POPC" | "FLO" | "BREV" => plain(Convert),
        "FCHK" => yields(Convert, Results::First(1)),
        "F2FP" | "I2FP" | "F2IP" | "I2IP" => plain(FastConvert),
        "MUFU" => plain(Transcendental),

        "UMOV" | "UIADD3" | "UIMAD" | "ULEA" | "ULOP" | "ULOP3" | "ULOP32I" | "USHF" | "USHL" | "USHR" | "USEL"
        | "UPRMT" | "UPOPC" | "UFLO" | "UBREV" | "UBMSK" | "USGXT" | "ULDC" | "UP2UR" | "UR2UP" | "UCLEA" | "ULEPC"
        | "UIABS" | "UIMNMX" | "UVIMNMX" | "UVIADD" | "UF2FP" | "UF2F" | "UF2I" | "UF2IP" | "UI2F" | "UI2FP"
        | "UI2I" | "UI2IP" | "UFADD" | "UFMUL" | "UFFMA" | "UFMNMX" | "UFSEL" | "UFSET" | "UFRND" | "CS2UR" => {
            plain(Scalar)
        }
        "UISETP" | "UFSETP" | "UPSETP" | "UPLOP3" => yields(Scalar, Results::First(2)),
        "S2R" | "S2UR" | "B2R" | "BMOV" | "GETLMEMBASE" | "GETCRSPTR" | "RPCMOV" | "UVIRTCOUNT" => plain(SpecialRead),

        "LDC" | "LDCU" => load(ConstantLoad, Space::Constant),
        "SHFL" | "MATCH" | "REDUX" | "MOVM" | "SYNCS" | "QSPC" | "LDTM" | "LDT" => plain(Shuffle),
        "STTM" | "STT" | "ARRIVES" => silent(Shuffle),
        "LDS" => load(SharedLoad, Space::Shared),
        "LDSM" => load(SharedMatrixLoad, Space::Shared),
        "STS" | "STSM" | "STAS" | "REDAS" => store(SharedStore, Space::Shared),
        "ATOMS" => load(SharedStore, Space::Shared),
        "LDG" | "LD" | "LDGMC" | "ATOM" | "ATOMG" | "SULD" | "SUATOM" | "TEX" | "TEXS" | "TLD" | "TLDS" | "TLD4"
        | "TLD4S" | "TXD" | "TXQ" | "TMML" => load(GlobalLoad, Space::Global),
        "STG" | "ST" | "RED" | "REDG" | "SUST" | "SURED" => store(GlobalStore, Space::Global),
        "LDL" => load(GlobalLoad, Space::Local),
        "STL" => store(GlobalStore, Space::Local),
        "LDGSTS" | "UTMALDG" | "UBLKCP" => store(AsyncCopy, Space::Global),
        "UTMASTG" | "UTMAREDG" | "UBLKRED" => store(GlobalStore, Space::Global),

        "BRA" | "BRX" | "BRXU" | "JMP" | "JMX" | "JMXU" | "CAL" | "JCAL" | "CALL" | "RET" | "EXIT" | "KIL" | "KILL"
        | "SYNC" | "BRK" | "CONT" | "SSY" | "PBK" | "PCNT" | "PRET" | "PEXIT" | "BSSY" | "BSYNC" | "BREAK" | "BPT"
        | "RTT" | "WARPSYNC" | "ENDCOLLECTIVE" => silent(Branch),
        "BAR" | "UCGABAR_WAIT" => silent(Barrier),
        "DEPBAR" | "LDGDEPBAR" | "WARPGROUP" | "MEMBAR" | "FENCE" | "ERRBAR" | "CGAERRBAR" | "UTMACMDFLUSH" => {
            silent(Wait)
        }
        "NOP" | "YIELD" | "NANOSLEEP" | "CCTL" | "CCTLL" | "CCTLT" | "PMTRIG" | "R2B" | "SETCTAID" | "SETLMEMBASE"
        | "SETCRSPTR" | "UCGABAR_ARV" | "ACQBULK" | "ACQSHMINIT" | "PREEXIT" | "UTMAPF" | "UBLKPF" | "UTMACCTL"
        | "UTCBAR" | "UTCCP" | "UTCSHIFT" | "UGETNEXTWORKID" | "WARPGROUPSET" | "UMEMSETS" | "USETSHMSZ" => silent(Nop),
        "USETMAXREG" | "UTCATOMSWS" => plain(Nop),
        _ => return None,
    })
}

/// An opcode and its modifiers, in upper case.
#[derive(Clone, Copy)]
pub(super) struct Mnemonic<'a> {
    pub base: &'a str,
    modifiers: &'a str,
}

impl<'a> Mnemonic<'a> {
    pub fn new(text: &'a str) -> Self {
        let (base, modifiers) = text.split_once('.').unwrap_or((text, ""));
        Self { base, modifiers }
    }

    pub fn modifiers(self) -> impl DoubleEndedIterator<Item = &'a str> {
        self.modifiers.split('.').filter(|modifier| !modifier.is_empty())
    }

    pub fn has(self, modifier: &str) -> bool {
        !self.modifiers.is_empty() && self.modifiers().any(|own| own == modifier)
    }

    pub fn has_any(self, modifiers: &[&str]) -> bool {
        self.modifiers().any(|own| modifiers.contains(&own))
    }
}
