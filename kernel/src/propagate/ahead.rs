//! Propagates the next few batches on one thread while another proves the views of the last few.
//!
//! That suits long stretches in which the quick steps prove everything. The views are called secure on
//! credit, so at the first one that is not proved, the run goes back to the start of the stretch and takes it
//! in the usual way.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;
use rayon::ThreadPool;

use super::forgetting::{renew_views, Forgetting};
use super::gate::Tables;
use super::player::Player;
use super::run::Run;
use super::triage::{literals, prove_unless_deep, Cover, Tally, Triage};
use super::views::{Verdict, ViewId, Views};
use crate::graph::{Graph, NodeId};
use crate::solve::ladder::{is_plainly_secure, prove_quickly, Step};

/// A stretch has at most this many strides. A stride has at most this many batches, and this many cycles.
const STRETCH_STRIDES: u32 = 8;
const STRIDE_BATCHES: u32 = 8;
const STRIDE_CYCLES: i64 = 4096;
/// A stretch follows this many batches that the quick steps have proved, and twice as many after each
/// failure.
const CALM_BATCHES: u32 = 10;
/// A stride may have this many views that need a long sweep.
const MOST_HARD_VIEWS: usize = 1024;

/// The widest views of some batches, which are all that needs a proof.
#[derive(Default)]
struct Claims {
    nodes: Vec<NodeId>,
    /// The nodes of each view or cover.
    sets: Vec<Range<usize>>,
    /// The sets that stand alone.
    plain: Vec<Range<usize>>,
    /// The set of a cover, and those that it determines.
    covered: Vec<(usize, Range<usize>)>,
    /// What was settled before the claims were made.
    tally: Tally,
}

struct Stretch {
    /// All cycles before this player's next are proved.
    start: Player,
    strides: u32,
    /// Those of the stride that was played last.
    claims: Claims,
    tally: Tally,
}

pub struct Ahead {
    /// A copy of the run's graph for the other thread, as it was after the last stride.
    mirror: Graph,
    stretch: Option<Stretch>,
    calm_batches: u32,
    needed_calm_batches: u32,
}

impl Ahead {
    /// If it `is_forced`, the first stretch is due at once. That is for tests.
    pub fn new(is_forced: bool) -> Self {
        let needed_calm_batches = if is_forced { 0 } else { CALM_BATCHES };
        Ahead { mirror: Graph::default(), stretch: None, calm_batches: 0, needed_calm_batches }
    }

    /// The run has a new graph.
    pub fn start_again(&mut self) {
        self.mirror = Graph::default();
    }

    /// A batch has been taken in the usual way. It `was_calm` if the quick steps proved it.
    pub fn note_batch(&mut self, was_calm: bool) {
        self.calm_batches = if was_calm { self.calm_batches + 1 } else { 0 };
    }

    pub fn is_due(&self, run: &Run) -> bool {
        self.calm_batches >= self.needed_calm_batches && run.cycle() >= 0 && !run.finished()
    }

    /// Play one more stride of a stretch, up to cycle `last` at most. Returns whether the stretch goes on.
    ///
    /// Once it does not, every cycle that the run has played is proved. All views before it must be secure.
    pub fn stride(
        &mut self,
        run: &mut Run,
        triage: &mut Triage,
        mut forgetting: Option<&mut Forgetting>,
        last: i64,
        pool: &ThreadPool,
    ) -> bool {
        let mut stretch = self.stretch.take().unwrap_or_else(|| Stretch {
            start: run.player.clone(),
            strides: 0,
            claims: Claims::default(),
            tally: Tally::default(),
        });
        self.mirror.follow(&run.tables.graph);
        let preparation = forgetting.as_ref().and_then(|forgetting| forgetting.preparation(run));
        let must_forget =
            preparation.is_none() && forgetting.as_ref().is_some_and(|forgetting| forgetting.is_due(run));
        let has_next = stretch.strides < STRETCH_STRIDES && run.cycle() < last && !run.finished();
        let goes_on = has_next && (stretch.strides == 0 || !must_forget);

        let play_next = || match goes_on {
            true => {
                play_on_credit(run, triage, forgetting.as_deref_mut(), last.min(run.cycle() + STRIDE_CYCLES))
            }
            false => Some(Claims::default()),
        };
        let prepare = || preparation.filter(|_| goes_on).map(|prepare| prepare(&self.mirror));
        let (claims, (base, tally)) =
            side_by_side(pool, play_next, || rayon::join(prepare, || stretch.claims.prove(&self.mirror)));
        let (Some(claims), Some(tally)) = (claims, tally) else {
            (run.player, run.taint) = (stretch.start, None);
            renew_views(run);
            forgetting.into_iter().for_each(|forgetting| forgetting.prepared = None);
            self.calm_batches = 0;
            self.needed_calm_batches =
                (2 * self.needed_calm_batches).max((stretch.strides + 1) * STRIDE_BATCHES);
            return false;
        };
        if let (Some(forgetting), Some(base)) = (forgetting, base) {
            forgetting.prepared = Some(base);
        }
        stretch.tally += tally;
        if goes_on {
            self.stretch = Some(Stretch { claims, strides: stretch.strides + 1, ..stretch });
        } else {
            triage.tally += stretch.tally;
        }
        goes_on
    }
}

/// Do `here` on this thread and `there` in the pool, at once if the pool stands for several cores.
///
/// Propagation keeps to one thread, since the allocator would otherwise hold a graph's worth of memory for
/// each.
fn side_by_side<A, B: Send>(
    pool: &ThreadPool,
    here: impl FnOnce() -> A,
    there: impl FnOnce() -> B + Send,
) -> (A, B) {
    if pool.current_num_threads() == 1 {
        return (here(), pool.install(there));
    }
    let mut from_there = None;
    let from_here = pool.in_place_scope(|scope| {
        scope.spawn(|_| from_there = Some(there()));
        here()
    });
    (from_here, from_there.expect("a scope waits for its work"))
}

/// Play a stride, and call its views secure. `None` if it has anything but views to be judged.
fn play_on_credit(
    run: &mut Run,
    triage: &mut Triage,
    mut forgetting: Option<&mut Forgetting>,
    last: i64,
) -> Option<Claims> {
    let mut claims = Claims::default();
    for _ in 0..STRIDE_BATCHES {
        run.play_on(last).ok()?;
        if run.taint.is_some() || forgetting.as_mut().is_some_and(|forgetting| forgetting.is_missed(run)) {
            return None;
        }
        let (plain, covers) = triage.widest_of_batch(&mut run.tables);
        claims.add_batch(&run.tables, &plain, &covers);
        let views = &mut run.tables.views;
        views.verdicts[views.first_new as usize..].fill(Verdict::Secure);
    }
    Some(claims)
}

impl Claims {
    fn add_batch(&mut self, Tables { graph, views, .. }: &Tables, plain: &[ViewId], covers: &[Cover]) {
        self.tally.views += u64::from(views.len() - views.first_new);
        let plain = self.add_views(graph, views, plain);
        self.plain.push(plain);
        for (cover, covered) in covers {
            self.add_set(cover);
            let cover = self.sets.len() - 1;
            let covered = self.add_views(graph, views, covered);
            self.covered.push((cover, covered));
        }
    }

    fn add_set(&mut self, nodes: &[NodeId]) {
        self.sets.push(self.nodes.len()..self.nodes.len() + nodes.len());
        self.nodes.extend_from_slice(nodes);
    }

    /// Returns the sets of those views that do not plainly lack a share of every secret.
    fn add_views(&mut self, graph: &Graph, views: &Views, chosen: &[ViewId]) -> Range<usize> {
        let first = self.sets.len();
        for nodes in chosen.iter().map(|&view| views.nodes(view)) {
            if graph.all_lack_shares(nodes) {
                self.tally.support += 1;
            } else {
                self.add_set(nodes);
            }
        }
        first..self.sets.len()
    }

    fn set(&self, index: usize) -> &[NodeId] {
        &self.nodes[self.sets[index].clone()]
    }

    /// What each step has proved, if they have proved everything.
    fn prove(&self, graph: &Graph) -> Option<Tally> {
        let hard_views = AtomicUsize::new(0);
        let prove_set = |index: usize| {
            let step = prove_unless_deep(graph, self.set(index)).unwrap_or_else(|| {
                let is_one_of_few = hard_views.fetch_add(1, Ordering::Relaxed) < MOST_HARD_VIEWS;
                is_one_of_few.then(|| prove_quickly(graph, &literals(self.set(index)))).flatten()
            });
            step.map(|step| Tally::of(step, 1))
        };
        let prove_sets = |sets: Range<usize>| {
            let tallies = sets.into_par_iter().with_min_len(32).map(prove_set);
            tallies.try_reduce(Tally::default, |sum, tally| Some(sum + tally))
        };
        let prove_covered = |(cover, covered): &(usize, Range<usize>)| {
            if covered.is_empty() || is_plainly_secure(graph, &literals(self.set(*cover))) {
                return Some(Tally::of(Step::Sweep, covered.len() as u64));
            }
            prove_sets(covered.clone())
        };
        let covered = self
            .covered
            .par_iter()
            .map(prove_covered)
            .try_reduce(Tally::default, |sum, tally| Some(sum + tally));
        let mut plain = self.plain.iter().cloned().map(prove_sets);
        plain.try_fold(self.tally + covered?, |sum, tally| Some(sum + tally?))
    }
}
