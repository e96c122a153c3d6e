//! A net's values within one step, when gates take time.

use super::lanes::Lanes;

#[derive(Clone, PartialEq)]
pub struct Wave {
    pub start: Lanes,
    /// By time.
    pub changes: Vec<(u32, Lanes)>,
}

impl Wave {
    pub fn flat(start: Lanes) -> Wave {
        Wave { start, changes: Vec::new() }
    }

    /// Make this the output of a cell with these inputs, and these delays to rise and to fall.
    pub fn follow(
        &mut self,
        inputs: [(&Lanes, &[(u32, Lanes)]); 3],
        output: impl Fn(&Lanes, &Lanes, &Lanes) -> Lanes,
        [rise, fall]: [u32; 2],
    ) {
        let (mut early, lag) = (self.clone(), rise.abs_diff(fall));
        early.delay(inputs, output, rise.min(fall), rise.min(fall).max(lag));
        let late: Vec<_> = early.changes.iter().map(|&(time, value)| (time + lag, value)).collect();
        let both = [&early.changes[..], &late, &[]].map(|changes| (&early.start, changes));
        self.delay(both, |&early, &late, _| if rise < fall { early | late } else { early & late }, 0, 0);
    }

    /// A pulse that is shorter than `inertia` is lost.
    fn delay(
        &mut self,
        inputs: [(&Lanes, &[(u32, Lanes)]); 3],
        output: impl Fn(&Lanes, &Lanes, &Lanes) -> Lanes,
        delay: u32,
        inertia: u32,
    ) {
        let (mut levels, mut rest) = (inputs.map(|it| it.0), inputs.map(|it| it.1));
        let (mut ideal, mut next) = (Vec::new(), Some(0));
        while let Some(time) = next {
            for (level, changes) in levels.iter_mut().zip(&mut rest) {
                if let Some(((_, value), later)) = changes.split_first().filter(|(first, _)| first.0 == time)
                {
                    (*level, *changes) = (value, later);
                }
            }
            ideal.push((time, output(levels[0], levels[1], levels[2])));
            next = rest.iter().filter_map(|changes| changes.first()).map(|change| change.0).min();
        }
        let mut level = self.start;
        for (index, &(time, value)) in ideal.iter().enumerate() {
            let soon = ideal[index + 1..].iter().take_while(|later| later.0 < time + inertia);
            let fleeting = soon.fold(Lanes::all(false), |lanes, later| lanes | (later.1 ^ value));
            let reached = fleeting.choose(value, level);
            if reached != level {
                self.changes.push((time + delay, reached));
                level = reached;
            }
        }
    }
}
