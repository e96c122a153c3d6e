//! Traces every leaking net of a cycle back to the one where its leak starts.

use rustc_hash::FxHashMap;

use super::player::Player;
use super::views::{Verdict, Views};
use crate::netlist::NetId;
use crate::processor::probes::Probe;

const NO_CAUSE: u32 = u32::MAX;

#[derive(Clone, Copy)]
enum Origin {
    /// An earlier net of this cycle.
    Net(NetId),
    /// A cause that is known from the previous cycle.
    Cause(u32),
    Root,
}

/// A net that leaks from the `first` to the `last` cycle, for one cause.
#[derive(Clone, Copy)]
pub struct Span {
    pub cause: u32,
    pub net: NetId,
    pub first: u32,
    pub last: u32,
}

#[derive(Clone, Copy)]
struct Latest {
    verdict: Verdict,
    span: usize,
}

#[derive(Default)]
pub struct Blame {
    pub spans: Vec<Span>,
    /// Per net, the last time that it leaked.
    latest: Vec<Option<Latest>>,
    flagged: Vec<(NetId, Verdict, Origin)>,
    /// On a processor, the nets of this cycle that show a single doubtful word.
    flagged_words: Vec<NetId>,
    /// The cause of each word that is doubtful on its own, by its verdict.
    causes_of_words: FxHashMap<Verdict, u32>,
}

impl Blame {
    pub fn new(nets: usize) -> Self {
        Blame { latest: vec![None; nets], ..Blame::default() }
    }

    /// The cause and the verdict of a net that leaked in the cycle before `cycle`.
    fn just_before(&self, net: NetId, cycle: u32) -> Option<(u32, Verdict)> {
        let latest = self.latest[net as usize]?;
        let span = &self.spans[latest.span];
        (span.last + 1 == cycle).then_some((span.cause, latest.verdict))
    }

    /// The nets of the cycle just played that leak though nothing that they read does.
    pub fn find_roots(
        &mut self,
        player: &Player,
        views: &Views,
        cycle: u32,
        all_judged: bool,
    ) -> Vec<(NetId, Verdict)> {
        let verdict_of = |net: NetId| views.verdict(player.probe_view(net));
        self.flagged.clear();
        self.flagged_words.clear();
        for (net, cell) in (0..).zip(&player.evaluator.netlist.cells) {
            let verdict = verdict_of(net);
            assert!(verdict != Verdict::Open || !all_judged, "net {net} has a view that was never judged");
            if verdict.severity() == 0 {
                continue;
            }
            if let Some(probe) =
                player.processor.as_ref().and_then(|processor| processor.setup.layout.probe(net))
            {
                self.flag_probe(probe, net, verdict, cycle);
                continue;
            }
            let as_bad = |other: Verdict| other.severity() >= verdict.severity();
            let inputs = if cell.kind.is_state() { &cell.fanin[2..] } else { cell.operands() };
            let inputs = if player.script.model.glitch {
                inputs.into()
            } else {
                player.evaluator.netlist.behind_terms(inputs)
            };
            let mut operands = inputs.iter().copied().filter(|&input| input < net);
            let upstream = operands.clone().find(|&input| verdict_of(input) == verdict).or_else(|| {
                // A settled value leaks in its own way, but still because its operand does.
                operands.find(|&input| !player.script.model.glitch && as_bad(verdict_of(input)))
            });
            let stored =
                self.just_before(cell.fanin[0], cycle).filter(|&(_, old)| cell.kind.is_flop() && as_bad(old));
            let lasting = self.just_before(net, cycle).filter(|&(_, old)| old == verdict);
            let origin = match (upstream, lasting.or(stored)) {
                (Some(input), _) => Origin::Net(input),
                (None, Some((cause, _))) => Origin::Cause(cause),
                (None, None) => Origin::Root,
            };
            self.flagged.push((net, verdict, origin));
        }
        let roots = self.flagged.iter().filter(|(.., origin)| matches!(origin, Origin::Root));
        roots.map(|&(net, verdict, _)| (net, verdict)).collect()
    }

    /// On a processor, a word that leaks on its own is the cause of all else in each step that handles it.
    fn flag_probe(&mut self, probe: Probe, net: NetId, verdict: Verdict, cycle: u32) {
        let explains = |&&(other, its_verdict, _): &&(NetId, Verdict, Origin)| {
            its_verdict.severity() >= verdict.severity()
                && (probe == Probe::Step || self.flagged_words.contains(&other))
        };
        let upstream = self.flagged.iter().find(explains).map(|&(other, ..)| Origin::Net(other));
        let lasting = self.just_before(net, cycle).filter(|&(_, old)| probe == Probe::Step && old == verdict);
        let known = self.causes_of_words.get(&verdict).copied().or(lasting.map(|(cause, _)| cause));
        self.flagged.push((net, verdict, upstream.or(known.map(Origin::Cause)).unwrap_or(Origin::Root)));
        if matches!(probe, Probe::Word(_)) {
            self.flagged_words.push(net);
        }
    }

    /// Give each root its cause, and every other leaking net that of its root.
    pub fn assign(&mut self, causes: &[u32], cycle: u32) {
        let mut causes = causes.iter().copied();
        for (net, verdict, origin) in std::mem::take(&mut self.flagged) {
            let cause = match origin {
                Origin::Net(input) => {
                    self.latest[input as usize].map_or(NO_CAUSE, |it| self.spans[it.span].cause)
                }
                Origin::Cause(cause) => cause,
                Origin::Root => causes.next().unwrap_or(NO_CAUSE),
            };
            assert!(cause != NO_CAUSE, "net {net} leaks without a cause");
            if self.flagged_words.contains(&net) {
                self.causes_of_words.insert(verdict, cause);
            }
            let span = match (self.just_before(net, cycle), self.latest[net as usize]) {
                (Some((same, _)), Some(latest)) if same == cause => latest.span,
                _ => {
                    self.spans.push(Span { cause, net, first: cycle, last: cycle });
                    self.spans.len() - 1
                }
            };
            self.spans[span].last = cycle;
            self.latest[net as usize] = Some(Latest { verdict, span });
        }
    }
}
