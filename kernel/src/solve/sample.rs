//! Bit-parallel simulation of a view, for given secrets and public bits, over random shares and masks.

use crate::graph::{value_of, Graph, Lit, Node, NodeId, Secret};

/// How many words are evaluated at a time.
const BLOCK: usize = 4;
type Block = [u64; BLOCK];

/// Per root, `words` words of samples. `secrets` has a value per sharing, `publics` one per public node.
pub fn sample(
    graph: &Graph,
    roots: &[Lit],
    secrets: &[u64],
    publics: &[bool],
    words: usize,
    seed: u64,
) -> Vec<Vec<u64>> {
    let mut rng = fastrand::Rng::with_seed(seed);
    let mut values = vec![[0; BLOCK]; graph.len()];
    let ids = |wanted: fn(Node) -> bool| (0..graph.len()).filter(move |&id| wanted(graph.node(id as NodeId)));
    for (id, &bit) in ids(|node| matches!(node, Node::Public { .. })).zip(publics) {
        values[id] = [u64::from(bit).wrapping_neg(); BLOCK];
    }
    let masks: Vec<usize> = ids(|node| matches!(node, Node::Mask)).collect();
    let mut samples = vec![Vec::with_capacity(words + BLOCK); roots.len()];
    for _ in 0..words.div_ceil(BLOCK) {
        masks.iter().for_each(|&id| values[id].fill_with(|| rng.u64(..)));
        for (sharing, &value) in graph.sharings.iter().zip(secrets) {
            draw_shares(&sharing.secret, value, &mut values[sharing.nodes()], &mut rng);
        }
        graph.evaluate(&mut values);
        samples.iter_mut().zip(roots).for_each(|(row, &root)| row.extend(value_of(&values, root)));
    }
    samples.iter_mut().for_each(|row| row.truncate(words));
    samples
}

fn draw_shares(secret: &Secret, value: u64, bits: &mut [Block], rng: &mut fastrand::Rng) {
    let (modulus, width) = (secret.modulus, secret.width() as usize);
    if modulus == 2 {
        bits[0] = [(value & 1).wrapping_neg(); BLOCK];
        for share in 1..bits.len() {
            bits[share].fill_with(|| rng.u64(..));
            bits[0] = std::array::from_fn(|word| bits[0][word] ^ bits[share][word]);
        }
        return;
    }
    bits.fill([0; BLOCK]);
    for lane in 0..64 * BLOCK {
        let mut rest = u128::from(value) % modulus;
        for (share, &subtracted) in secret.subtracted.iter().enumerate().rev() {
            let term = if share == 0 { rest } else { rng.u64(..=(modulus - 1) as u64).into() };
            rest = (rest + modulus - term) % modulus;
            let word = if subtracted { (modulus - term) % modulus } else { term };
            for bit in 0..width {
                bits[share * width + bit][lane / 64] |= ((word >> bit & 1) as u64) << (lane % 64);
            }
        }
    }
}
