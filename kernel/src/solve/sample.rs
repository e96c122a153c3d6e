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

/// The same, for random values of the secrets that the `trial` decides. All trials have the same public bits.
pub fn sample_trial(graph: &Graph, roots: &[Lit], trial: u64, words: usize) -> Vec<Vec<u64>> {
    let (mut for_secrets, mut for_publics) =
        (fastrand::Rng::with_seed(trial), fastrand::Rng::with_seed(u64::MAX));
    let secrets: Vec<u64> = graph.sharings.iter().map(|_| for_secrets.u64(..)).collect();
    let publics = (0..graph.len() as NodeId).filter(|&id| matches!(graph.node(id), Node::Public { .. }));
    let publics: Vec<bool> = publics.map(|_| for_publics.bool()).collect();
    sample(graph, roots, &secrets, &publics, words, for_secrets.u64(..))
}

fn draw_shares(secret: &Secret, value: u64, bits: &mut [Block], rng: &mut fastrand::Rng) {
    let modulus = secret.modulus;
    if modulus == 2 {
        bits[0] = [(value & 1).wrapping_neg(); BLOCK];
        for share in 1..bits.len() {
            bits[share].fill_with(|| rng.u64(..));
            bits[0] = std::array::from_fn(|word| bits[0][word] ^ bits[share][word]);
        }
        return;
    }
    for word in 0..BLOCK {
        let drawn = draw_residues(secret, u128::from(value) % modulus, rng);
        bits.iter_mut().zip(drawn).for_each(|(block, lanes)| block[word] = lanes);
    }
}

/// The bits of 64 arithmetic sharings of one value, by position.
fn draw_residues(secret: &Secret, value: u128, rng: &mut fastrand::Rng) -> Vec<u64> {
    let (modulus, width) = (secret.modulus, secret.width() as usize);
    let mut bits = vec![0; width * secret.subtracted.len()];
    let (first, others) = bits.split_at_mut(width);
    // The first share is the secret minus the others, or the opposite of that if it is subtracted.
    let start = if secret.subtracted[0] { (modulus - value) % modulus } else { value };
    for (position, lanes) in first.iter_mut().enumerate() {
        *lanes = ((start >> position & 1) as u64).wrapping_neg();
    }
    for (share, &subtracted) in others.chunks_mut(width).zip(&secret.subtracted[1..]) {
        draw_below(share, modulus, rng);
        if subtracted == secret.subtracted[0] {
            subtract_modulo(first, share, modulus);
        } else {
            let mut opposite = vec![0; width];
            subtract_modulo(&mut opposite, share, modulus);
            subtract_modulo(first, &opposite, modulus);
        }
    }
    bits
}

/// Fills the bits of 64 numbers that are uniform below the modulus. Each is drawn until it is below.
pub fn draw_below(bits: &mut [u64], modulus: u128, rng: &mut fastrand::Rng) {
    let mut missing = u64::MAX;
    while missing != 0 {
        let mut is_below = 0;
        for (position, lanes) in bits.iter_mut().enumerate() {
            *lanes ^= rng.u64(..) & missing;
            is_below = if modulus >> position & 1 == 1 { is_below | !*lanes } else { is_below & !*lanes };
        }
        missing = if modulus.is_power_of_two() { 0 } else { !is_below };
    }
}

/// Subtracts 64 residues from 64 others, all held bit by bit.
fn subtract_modulo(residues: &mut [u64], others: &[u64], modulus: u128) {
    let mut borrow = 0;
    for (x, &y) in residues.iter_mut().zip(others) {
        (*x, borrow) = (*x ^ y ^ borrow, !*x & y | !(*x ^ y) & borrow);
    }
    let mut carry = 0;
    for (position, x) in residues.iter_mut().enumerate() {
        let y = if modulus >> position & 1 == 1 { borrow } else { 0 };
        (*x, carry) = (*x ^ y ^ carry, *x & y | (*x ^ y) & carry);
    }
}
