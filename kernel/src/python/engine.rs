//! A verification run, as the Python side steers it.

use std::sync::Arc;
use std::time::{Duration, Instant};

use numpy::{PyArray1, PyArray2};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::component::{PyComponent, PyPairSearch};
use super::domains::PyDomainProver;
use super::labels::LabelInput;
use super::problem::{problems_of, PyProblem, PyResidues};
use super::simulation::{PyNetlist, TapeInput};
use super::{fault_at, packed, require, require_places, require_sources, unpacked};
use crate::graph::{Graph, Lit, NodeId, Secret, NO_SECRET, TRUE, UNUSED};
use crate::netlist::NetId;
use crate::processor::usage::Usage;
use crate::propagate::ahead::Ahead;
use crate::propagate::blame::Blame;
use crate::propagate::by_domains::DomainProver;
use crate::propagate::forgetting::{catch_up, Forgetting};
use crate::propagate::journal::{Journal, Tags};
use crate::propagate::offer::Offer;
use crate::propagate::player::{Player, Script};
use crate::propagate::rebasing::Rebaser;
use crate::propagate::run::Run;
use crate::propagate::saving::SavedRun;
use crate::propagate::scout::Scout;
use crate::propagate::triage::{literals, Progress, Triage};
use crate::propagate::views::{Verdict, ViewId, EMPTY};
use crate::propagate::Model;
use crate::solve::components::Collection;
use crate::solve::conjunctions::with_terms;
use crate::solve::residues::may_have_words;
use crate::solve::sample::sample_trial;

/// How long `triage` works before it lets Python show progress or stop.
const SLICE: Duration = Duration::from_millis(150);

/// A live value that none of this many latest nodes is, or reads, is taken to be of no more use.
const WINDOW: usize = 1 << 18;
/// Re-basing goes over the end of each batch twice, so its batches may have this many times the views.
const LONG_BATCH: u32 = 24;

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Settings {
    glitch: bool,
    transition: bool,
    classic: bool,
    first_cycle: usize,
    control: Vec<NetId>,
    timed_control: Vec<(i64, NetId)>,
    architectural: Vec<NetId>,
    quick: bool,
    collect: bool,
    forget: bool,
    forced: bool,
    jobs: usize,
    bytes: usize,
}

/// A node, whether the net holds its complement, the net, the cycle, whether in the low phase, the
/// cycle since which a flop has held it, and whether it only captured it.
type SightOutput = (NodeId, bool, NetId, i64, bool, i64, bool);

#[pyclass]
pub struct Engine {
    run: Run,
    scout: Scout,
    triage: Triage,
    rebaser: Option<Rebaser>,
    offer: Offer,
    ahead: Ahead,
    /// Whether the quick steps have proved all of this batch so far.
    is_calm: bool,
    /// `None` once the run must keep its history.
    forgetting: Option<Forgetting>,
    /// The player at the end of the cycles that are known to be proved.
    proved: Option<Player>,
    blame: Blame,
    collection: Option<Collection>,
    quick: bool,
    pool: Arc<rayon::ThreadPool>,
}

#[pymethods]
impl Engine {
    #[new]
    fn new(netlist: &PyNetlist, trace: TapeInput, input: LabelInput, settings: Settings) -> PyResult<Self> {
        let mut graph = Graph::default();
        let labels = input.declare(&mut graph)?;
        require_places(&netlist.0, labels.iter().map(|label| &label.net))?;
        let script = Script {
            trace: trace.open(&netlist.0)?,
            model: Model {
                glitch: settings.glitch,
                transition: settings.transition,
                classic: settings.classic,
            },
            labels,
            unlabellings: input.unlabellings(&netlist.0)?,
            first_cycle: settings.first_cycle,
        };
        let pool = rayon::ThreadPoolBuilder::new().num_threads(settings.jobs).build();
        let window = if settings.forced { 0 } else { WINDOW };
        let forgetting = settings.forget.then(|| Forgetting::new(&graph, window, settings.forced));
        let mut run = Run::new(Arc::clone(&netlist.0), graph, script, settings.control);
        run.tables.views.most_volume = settings.bytes / size_of::<NodeId>();
        require_sources(&netlist.0, settings.timed_control.iter().map(|(_, net)| net))?;
        require_sources(&netlist.0, &settings.architectural)?;
        run.timed_control = settings.timed_control;
        run.timed_control.sort_unstable();
        Ok(Engine {
            run,
            scout: Scout::new(input.visits(&netlist.0)?, netlist.0.len(), &settings.architectural),
            triage: Triage::new(settings.quick, netlist.0.processor.is_some()),
            rebaser: settings.quick.then(|| Rebaser::new(window, settings.forced)),
            offer: Offer::default(),
            ahead: Ahead::new(settings.forced),
            is_calm: true,
            forgetting,
            proved: None,
            blame: Blame::new(netlist.0.len()),
            collection: settings.collect.then(Collection::default),
            quick: settings.quick,
            pool: Arc::new(pool.map_err(|error| PyRuntimeError::new_err(error.to_string()))?),
        })
    }

    #[getter]
    fn cycle(&self) -> i64 {
        self.run.cycle()
    }

    #[getter]
    fn finished(&self) -> bool {
        self.run.finished()
    }

    #[getter]
    fn tainted(&self) -> Option<NetId> {
        self.run.taint.map(|taint| taint.net)
    }

    #[getter]
    fn readings(&self) -> Option<u64> {
        self.run.player.readings.digest()
    }

    #[getter]
    fn wiped(&self) -> Vec<NetId> {
        self.run.player.wiped.clone()
    }

    #[getter]
    fn tally(&self) -> (u64, u64, u64, u64, u64) {
        let tally = self.triage.tally;
        (
            tally.views,
            tally.support,
            tally.sweep,
            tally.cut,
            self.rebaser.as_ref().map_or(0, |rebaser| rebaser.proved),
        )
    }

    fn unread_secrets(&self) -> Vec<u32> {
        let graph = &self.run.tables.graph;
        let mut was_read = vec![false; graph.sharings.len()];
        if let Some(forgetting) = &self.forgetting {
            was_read.clone_from(&forgetting.was_read);
        }
        let labelled = graph.sharings.iter().zip(was_read);
        let unread =
            labelled.filter(|(sharing, was_read)| !was_read && graph.entry(sharing.first).rank == UNUSED);
        unread.map(|(sharing, _)| sharing.secret.name).filter(|&name| name != NO_SECRET).collect()
    }

    fn domain_prover(&self) -> Option<PyDomainProver> {
        DomainProver::of(&self.run).map(PyDomainProver)
    }

    fn unknown(&self, index: usize) -> (NetId, usize) {
        self.run.draws.unknowns[index]
    }

    fn play_batch(&mut self, py: Python<'_>, last: i64) -> PyResult<()> {
        let scale = self.batch_scale();
        py.detach(|| self.run.play_batch(last, scale)).map_err(|fault| fault_at(self.run.player.step, fault))
    }

    #[getter]
    fn batch_scale(&self) -> u32 {
        match &self.rebaser {
            Some(rebaser) if rebaser.is_needed => LONG_BATCH,
            _ => 1,
        }
    }

    fn forget_if_due(&mut self, py: Python<'_>) -> PyResult<()> {
        let is_rebasing = self.batch_scale() > 1;
        let Engine { run, forgetting: Some(forgetting), rebaser, ahead, proved, .. } = self else {
            return Ok(());
        };
        let has_new_graph = py.detach(|| forgetting.forget_if_due(run, is_rebasing)).map_err(|fault| {
            *proved = None;
            fault_at(run.player.step, fault)
        })?;
        if has_new_graph {
            proved.iter_mut().for_each(|proved| proved.clone_from(&run.player));
            rebaser.iter_mut().for_each(Rebaser::start_again);
            ahead.start_again();
        }
        Ok(())
    }

    #[getter]
    fn may_run_ahead(&self) -> bool {
        // Going back renews the views, which would lose what classic probes have gathered.
        let is_single_probe = self.collection.is_none() && !self.run.player.script.model.classic;
        self.quick && is_single_probe && self.ahead.is_due(&self.run)
    }

    fn run_ahead(&mut self, py: Python<'_>, last: i64) -> bool {
        let Engine { run, triage, forgetting, ahead, pool, .. } = self;
        py.detach(|| ahead.stride(run, triage, forgetting.as_mut(), last, pool))
    }

    #[getter]
    fn has_forgotten(&self) -> bool {
        self.forgetting.as_ref().is_some_and(|forgetting| forgetting.has_begun)
    }

    fn misses_history(&mut self) -> bool {
        self.forgetting.as_mut().is_some_and(|forgetting| forgetting.is_missed(&self.run))
    }

    fn recall(&mut self) {
        if let Some(forgetting) = self.forgetting.take() {
            self.proved = None;
            forgetting.recall(&mut self.run);
            self.rebaser.iter_mut().for_each(Rebaser::start_again);
            self.ahead.start_again();
            self.triage.abandon();
        }
    }

    fn mark_proved(&mut self) {
        self.proved = Some(self.run.player.clone());
    }

    fn save<'py>(&self, py: Python<'py>) -> Option<(i64, Bound<'py, PyBytes>)> {
        let proved = self.proved.as_ref()?;
        Some((proved.next_cycle(), packed(py, &SavedRun::of(&self.run, proved, self.forgetting.as_ref()))))
    }

    fn resume(&mut self, state: &[u8]) -> PyResult<()> {
        let Engine { run, forgetting: Some(forgetting), .. } = self else {
            return Err(PyRuntimeError::new_err("a run that keeps its history cannot be resumed"));
        };
        require(run.player.step == 0, "the run has begun")?;
        unpacked::<SavedRun>(state)?.resume(run, forgetting).map_err(|fault| fault_at(run.player.step, fault))
    }

    fn renounce_history(&mut self) {
        (self.forgetting, self.proved) = (None, None);
    }

    fn catch_up(&mut self, py: Python<'_>, last: i64) -> PyResult<()> {
        py.detach(|| catch_up(&mut self.run, last)).map_err(|fault| fault_at(self.run.player.step, fault))
    }

    fn scout(&mut self, py: Python<'_>, last: i64) -> PyResult<()> {
        let Engine { run, scout, .. } = self;
        py.detach(|| scout.play(run, last)).map_err(|fault| fault_at(run.player.step, fault))
    }

    fn publics_in_use(&self) -> Vec<u32> {
        self.scout.publics_in_use(&self.run.tables.graph, self.run.taint.map(|taint| taint.value))
    }

    fn branch_condition(&self, is_cut: bool) -> Option<PyProblem> {
        let (graph, condition) = (&self.run.tables.graph, self.run.taint?.value);
        Some(PyProblem::as_it_stands(self.scout.declassified.condition(graph, condition, is_cut)))
    }

    fn pin_branch(&mut self) -> bool {
        self.scout.pin(&mut self.run)
    }

    #[getter]
    fn visits(&self) -> usize {
        self.scout.declassified.count
    }

    fn promises(&mut self, visit: usize) -> PyResult<PyProblem> {
        require(visit < self.visits(), "the run has not come to that visit")?;
        let (graph, declassified) = (&mut self.run.tables.graph, &self.scout.declassified);
        let roots = declassified.promises(visit, graph);
        Ok(PyProblem::as_it_stands(declassified.real(graph, &roots)))
    }

    fn declassified(&mut self, visits: usize) -> PyResult<PyProblem> {
        require(visits <= self.visits(), "the run has not come to that visit")?;
        let (graph, declassified) = (&mut self.run.tables.graph, &self.scout.declassified);
        let mut roots = declassified.values(visits);
        let path = declassified.path_of(visits, graph);
        roots.push(path.into_iter().fold(TRUE, |all, condition| graph.and(all, condition)));
        Ok(PyProblem::as_it_stands(declassified.real(graph, &roots)))
    }

    fn reduce_real(&self, py: Python<'_>, nodes: Vec<NodeId>) -> Vec<PyProblem> {
        let lits: Vec<Lit> = nodes.iter().map(|node| node << 1).collect();
        py.detach(|| {
            let (graph, roots) = self.scout.declassified.real(&self.run.tables.graph, &lits);
            let origins = nodes.iter().map(|&node| vec![node]);
            problems_of(
                &graph,
                roots.into_iter().zip(origins).filter(|(root, _)| *root > TRUE).collect(),
                true,
            )
        })
    }

    fn begin_triage(&mut self, py: Python<'_>) {
        self.triage.begin(&self.run.tables.views);
        self.is_calm = true;
        py.detach(|| self.rebaser.iter_mut().for_each(|rebaser| rebaser.begin_batch(&mut self.run)));
        self.offer.begin_batch(&self.run.tables, self.rebaser.as_ref().is_some_and(Rebaser::is_idle));
    }

    fn take_offer(&mut self) -> Vec<(ViewId, Vec<NodeId>)> {
        self.is_calm &= self.offer.views.is_empty();
        self.offer.views.drain(..).map(|view| (view, self.run.tables.views.nodes(view).to_vec())).collect()
    }

    fn triage(&mut self, py: Python<'_>) -> Option<Vec<(ViewId, Vec<NodeId>)>> {
        let Engine { run, triage, rebaser, offer, pool, .. } = self;
        let deadline = Instant::now() + SLICE;
        let advance = || match rebaser {
            _ if offer.is_due => offer.advance_with(triage, &mut run.tables, deadline),
            Some(rebaser) => rebaser.advance_with(triage, run, deadline),
            None => triage.advance(&mut run.tables, deadline),
        };
        let progress = py.detach(|| pool.install(advance));
        let tables = &run.tables;
        match progress {
            Progress::Paused | Progress::Stalled(_) => Some(Vec::new()),
            Progress::Judge(views) => {
                self.is_calm = false;
                Some(views.into_iter().map(|view| (view, tables.views.nodes(view).to_vec())).collect())
            }
            Progress::Done => {
                let has_rebased = self.rebaser.as_ref().is_some_and(|rebaser| rebaser.was_called);
                self.ahead.note_batch(self.is_calm && !has_rebased);
                self.collection.iter_mut().for_each(|collection| collection.add_new(&tables.views));
                None
            }
        }
    }

    fn set_secure(&mut self, view: ViewId) {
        self.run.tables.views.verdicts[view as usize] = Verdict::Secure;
    }

    fn set_doubtful(&mut self, view: ViewId, explanation: u32, confirmed: bool) {
        assert!(!self.has_forgotten(), "a view can be doubted only with its history");
        self.forgetting = None;
        self.run.tables.views.verdicts[view as usize] =
            if confirmed { Verdict::Leak(explanation) } else { Verdict::Unproven(explanation) };
    }

    fn first_cycle(&self, view: ViewId) -> u32 {
        self.run.tables.views.first_probe(view).cycle
    }

    fn skip_from(&mut self, cycle: u32) {
        self.run.tables.views.skip_from(cycle);
    }

    fn has_doubtful_views(&self) -> bool {
        self.run.tables.views.verdicts.iter().any(|verdict| verdict.severity() > 0)
    }

    fn reduce(&self, py: Python<'_>, views: Vec<Vec<NodeId>>) -> Vec<Vec<PyProblem>> {
        let (graph, quick) = (&self.run.tables.graph, self.quick);
        let reduce = |nodes: &Vec<NodeId>| {
            problems_of(graph, nodes.iter().map(|&node| (node << 1, vec![node])).collect(), quick)
        };
        py.detach(|| self.pool.install(|| views.par_iter().map(reduce).collect()))
    }

    fn small_parts(
        &self,
        py: Python<'_>,
        views: Vec<Vec<NodeId>>,
        most: usize,
    ) -> Vec<Option<Vec<PyProblem>>> {
        let graph = &self.run.tables.graph;
        let parts_of = |nodes: &Vec<NodeId>| {
            let roots = literals(nodes);
            let is_small = graph.cone_size(&roots, most) < most;
            is_small.then(|| {
                problems_of(graph, roots.into_iter().map(|root| (root, Vec::new())).collect(), false)
            })
        };
        py.detach(|| self.pool.install(|| views.par_iter().map(parts_of).collect()))
    }

    fn with_terms(&self, view: Vec<NodeId>) -> Option<Vec<NodeId>> {
        let graph = &self.run.tables.graph;
        may_have_words(graph).then(|| with_terms(graph, &view))?
    }

    fn cone_size(&self, nodes: Vec<NodeId>, most: usize) -> usize {
        self.run.tables.graph.cone_size(&literals(&nodes), most)
    }

    fn sample<'py>(
        &self,
        py: Python<'py>,
        nodes: Vec<NodeId>,
        trial: u64,
        words: usize,
    ) -> PyResult<Bound<'py, PyArray2<u64>>> {
        let samples = py.detach(|| sample_trial(&self.run.tables.graph, &literals(&nodes), trial, words));
        Ok(PyArray2::from_vec2(py, &samples)?)
    }

    fn residues(&self, py: Python<'_>, views: Vec<Vec<NodeId>>) -> Option<PyResidues> {
        py.detach(|| PyResidues::under(&self.run.tables.graph, &views))
    }

    fn components(&self, py: Python<'_>, end: u32) -> Vec<PyComponent> {
        let (graph, collection) = (&self.run.tables.graph, self.collection.as_ref());
        let components = py.detach(|| collection.map(|it| it.components(graph, end)));
        components.into_iter().flatten().map(PyComponent).collect()
    }

    #[getter]
    fn history_size(&self) -> (usize, usize) {
        (self.run.tables.graph.len(), self.collection.as_ref().map_or(0, Collection::len))
    }

    fn whole(&self, py: Python<'_>, end: u32) -> PyResult<PyComponent> {
        let collection = self.collection.as_ref();
        let whole = py.detach(|| collection.map(|views| views.whole(&self.run.tables.graph, end)));
        whole.map(PyComponent).ok_or_else(|| PyRuntimeError::new_err("the run has not collected its views"))
    }

    fn pair_search(&self, component: Py<PyComponent>) -> PyPairSearch {
        PyPairSearch::new(component, Arc::clone(&self.pool))
    }

    fn rewind(&mut self) {
        self.run.rewind();
    }

    fn restart(&mut self) {
        self.run.restart();
    }

    fn film_cycle(&mut self) -> PyResult<()> {
        self.run.play_cycle(true).map_err(|fault| fault_at(self.run.player.step, fault))
    }

    fn find_roots(&mut self, all_judged: bool) -> Vec<(NetId, u32)> {
        let roots = self.blame.find_roots(
            &self.run.player,
            &self.run.tables.views,
            self.run.cycle() as u32,
            all_judged,
        );
        let explained = |(net, verdict)| match verdict {
            Verdict::Leak(explanation) | Verdict::Unproven(explanation) => Some((net, explanation)),
            _ => None,
        };
        roots.into_iter().filter_map(explained).collect()
    }

    fn blame(&mut self, causes: Vec<u32>) -> usize {
        self.blame.assign(&causes, self.run.cycle() as u32);
        self.blame.spans.len()
    }

    fn spans<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<u32>> {
        PyArray1::from_iter(
            py,
            self.blame.spans.iter().flat_map(|span| [span.cause, span.net, span.first, span.last]),
        )
    }

    fn keep_journal(
        &mut self,
        shares: Vec<Vec<Tags>>,
        holders: Vec<Vec<NetId>>,
        first_signal: usize,
    ) -> PyResult<()> {
        let netlist = &self.run.player.evaluator.netlist;
        holders.iter().try_for_each(|nets| require_places(netlist, nets))?;
        self.run.journal = Journal::new(netlist.len(), shares, holders, first_signal);
        Ok(())
    }

    fn renew_journal(&mut self, windows: Vec<(i64, i64)>) {
        self.run.journal = self.run.journal.anew(windows.into_iter().map(|(start, end)| start..end));
    }

    fn journal<'py>(&self, py: Python<'py>) -> (i64, Bound<'py, PyArray1<u64>>) {
        (self.run.journal.cycles, PyArray1::from_slice(py, self.run.journal.changes.as_flattened()))
    }

    fn distinct_probes(&self) -> Vec<NetId> {
        let (player, mut known) = (&self.run.player, FxHashSet::default());
        let is_new = |&net: &NetId| player.probe_view(net) > EMPTY && known.insert(player.probe_view(net));
        (0..player.evaluator.netlist.len() as NetId).filter(is_new).collect()
    }

    fn view(&self, net: NetId) -> Vec<NodeId> {
        self.run.tables.views.nodes(self.run.player.probe_view(net)).to_vec()
    }

    fn nodes_of(&self, nets: Vec<NetId>) -> PyResult<Vec<NodeId>> {
        let player = &self.run.player;
        require_places(&player.evaluator.netlist, &nets)?;
        Ok(nets.into_iter().map(|net| player.value(net) >> 1).collect())
    }

    fn labelled_words(&self) -> Vec<usize> {
        let Player { sram, processor, .. } = &self.run.player;
        let holders =
            processor.iter().flat_map(|processor| processor.shadow.labelled()).map(|(holder, _)| holder);
        sram.iter().flat_map(|sram| sram.array.words.labelled()).chain(holders).collect()
    }

    fn watch_usage(&mut self) {
        self.run.player.processor.iter_mut().for_each(|processor| processor.watches_usage = true);
    }

    fn place_labels(&mut self) {
        let Run { player, tables, draws, .. } = &mut self.run;
        player.prepare_to_read(std::iter::empty(), tables, draws);
    }

    fn unread_holders(&self) -> Vec<usize> {
        let usage = self.run.player.processor.as_ref().and_then(|processor| processor.shadow.usage.as_ref());
        usage.map(Usage::unread).unwrap_or_default()
    }

    fn functions_of(&self, nets: Vec<NetId>) -> PyResult<PyProblem> {
        let Run { player, tables, .. } = &self.run;
        require_places(&player.evaluator.netlist, &nets)?;
        let values: Vec<Lit> = nets.into_iter().map(|net| player.value(net)).collect();
        Ok(PyProblem::as_it_stands(self.scout.declassified.real(&tables.graph, &values)))
    }

    fn support(&self, nodes: Vec<NodeId>) -> Vec<u32> {
        let graph = &self.run.tables.graph;
        let touched = graph.shares_in(&graph.cone(nodes.into_iter().map(|node| node << 1)));
        let names = touched.into_iter().map(|(index, _)| graph.sharings[index as usize].secret.name);
        names.filter(|&name| name != NO_SECRET).collect()
    }

    fn pad(&mut self, net: NetId) -> (NodeId, u32, NodeId, bool) {
        let graph = &mut self.run.tables.graph;
        let name = graph.sharings.len() as u32;
        let secret = graph.sharing(Secret { name, modulus: 2, subtracted: vec![false] }, name)[0];
        let value = self.run.player.evaluator.nets[net as usize].value;
        let sum = graph.xor(secret, value);
        (value >> 1, name, sum >> 1, sum & 1 == 1)
    }

    fn routes(&self, net: NetId) -> Vec<(NetId, NetId)> {
        self.run.film.routes(&self.run.player, net)
    }

    fn tags(&mut self, net: NetId) -> (Tags, Tags) {
        let Run { film, journal, tables, .. } = &mut self.run;
        film.values(net).map(|value| journal.tags(&tables.graph, value)).into()
    }

    fn sights(&self, net: NetId, glitch: bool, transition: bool) -> Vec<SightOutput> {
        let player = &self.run.player;
        let model = Model { glitch, transition, ..player.script.model };
        let sights = match &player.processor {
            Some(processor) => processor.sights(&self.run.tables, net, model, player.step - 1),
            None => self.run.film.sights(player, &self.run.past, net, model),
        };
        let time_of = |step: i64| player.script.time_of(step, player.evaluator.netlist.two_steps);
        sights
            .into_iter()
            .map(|sight| {
                let ((cycle, low), (since, _)) = (time_of(sight.step), time_of(sight.since));
                (sight.value >> 1, sight.value & 1 == 1, sight.net, cycle, low, since, sight.captured)
            })
            .collect()
    }
}
