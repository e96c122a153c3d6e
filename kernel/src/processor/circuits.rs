//! The operations of an effect as gates, on words whose bits may be labelled.

use super::code::Binary;
use crate::graph::{Graph, Lit, FALSE, TRUE};
use crate::words::{add, subtract};

pub fn binary(graph: &mut Graph, operator: Binary, left: &[Lit], right: &[Lit]) -> Vec<Lit> {
    let pairs = left.iter().copied().zip(right.iter().copied());
    match operator {
        Binary::And => pairs.map(|(a, b)| graph.and(a, b)).collect(),
        Binary::Or => pairs.map(|(a, b)| graph.or(a, b)).collect(),
        Binary::Xor => pairs.map(|(a, b)| graph.xor(a, b)).collect(),
        Binary::Add => add(graph, left, right).0,
        Binary::Subtract => subtract(graph, left, right).0,
        Binary::Multiply => multiply(graph, left, right),
        Binary::Divide => divide(graph, left, right),
        Binary::ShiftRight => shift_right(graph, left, right, FALSE),
        Binary::ShiftRightSigned => shift_right(graph, left, right, left[left.len() - 1]),
        Binary::ShiftLeft => {
            let reversed: Vec<Lit> = left.iter().rev().copied().collect();
            shift_right(graph, &reversed, right, FALSE).into_iter().rev().collect()
        }
        Binary::Equal => vec![pairs.fold(TRUE, |all, (a, b)| {
            let differs = graph.xor(a, b);
            graph.and(all, differs ^ 1)
        })],
        Binary::Less => vec![subtract(graph, left, right).1],
    }
}

pub fn choose(graph: &mut Graph, condition: Lit, when_0: &[Lit], when_1: &[Lit]) -> Vec<Lit> {
    when_0.iter().zip(when_1).map(|(&a, &b)| graph.mux(condition, a, b)).collect()
}

/// `count` bits of a word from bit `low` on, with `fill` above its top.
pub fn extract(word: &[Lit], low: usize, count: usize, fill: Lit) -> Vec<Lit> {
    (low..low + count).map(|bit| word.get(bit).copied().unwrap_or(fill)).collect()
}

fn shift_right(graph: &mut Graph, word: &[Lit], amount: &[Lit], fill: Lit) -> Vec<Lit> {
    let mut word = word.to_vec();
    for (position, &is_set) in amount.iter().enumerate().filter(|&(_, &is_set)| is_set != FALSE) {
        let distance = 1 << position.min(6);
        word = choose(graph, is_set, &word, &extract(&word, distance, word.len(), fill));
    }
    word
}

fn multiply(graph: &mut Graph, left: &[Lit], right: &[Lit]) -> Vec<Lit> {
    let labelled_bits = |word: &[Lit]| word.iter().filter(|&&bit| bit > TRUE).count();
    let (word, factor) =
        if labelled_bits(left) < labelled_bits(right) { (right, left) } else { (left, right) };
    let mut product = vec![FALSE; word.len()];
    for (position, (digit, is_negative)) in signed_digits(factor).into_iter().enumerate() {
        if digit != FALSE {
            let row: Vec<Lit> =
                word[..word.len() - position].iter().map(|&bit| graph.and(bit, digit)).collect();
            let combine = if is_negative { subtract } else { add };
            let (upper, _) = combine(graph, &product[position..], &row);
            product[position..].copy_from_slice(&upper);
        }
    }
    product
}

/// A factor's digits, each with whether it counts negatively. A constant gets as few as possible.
fn signed_digits(factor: &[Lit]) -> Vec<(Lit, bool)> {
    if factor.iter().any(|&bit| bit > TRUE) {
        return factor.iter().map(|&bit| (bit, false)).collect();
    }
    let mut rest = factor.iter().rev().fold(0, |number, &bit| number << 1 | u128::from(bit));
    let next_digit = |_| {
        let digit = (rest as Lit & 1, rest & 3 == 3);
        rest = if digit.1 { rest / 2 + 1 } else { rest / 2 };
        digit
    };
    factor.iter().map(next_digit).collect()
}

/// Long division. Where the divisor is zero, every subtraction succeeds, which gives all ones.
fn divide(graph: &mut Graph, dividend: &[Lit], divisor: &[Lit]) -> Vec<Lit> {
    let divisor = extract(divisor, 0, divisor.len() + 1, FALSE);
    let (mut rest, mut quotient) = (vec![FALSE; divisor.len()], vec![FALSE; dividend.len()]);
    for (position, &bit) in dividend.iter().enumerate().rev() {
        rest.pop();
        rest.insert(0, bit);
        let (difference, borrow) = subtract(graph, &rest, &divisor);
        rest = choose(graph, borrow, &difference, &rest);
        quotient[position] = borrow ^ 1;
    }
    quotient
}
