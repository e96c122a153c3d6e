//! The effect of an instruction, from the tuples of `coco/isa/semantics/effect.py`.

use pyo3::prelude::*;

use crate::processor::code::{Binary, Draw, Effect, Operation, Operator, Step, Transfer, Value, Write};
use crate::processor::places::REGISTERS;
use crate::words::Encoding;

#[derive(FromPyObject)]
struct OperationInput(u8, u32, u64, usize, usize);

#[derive(FromPyObject)]
struct TransferInput(Value, u8, Option<Value>, bool);

#[derive(FromPyObject)]
struct StepInput(usize, Vec<Value>, Vec<Value>, Vec<(usize, Value, u32)>, Option<TransferInput>);

#[derive(FromPyObject)]
pub struct EffectInput(u32, Vec<OperationInput>, Vec<StepInput>, Option<Value>, StepInput, Option<Value>, u8);

/// The modulus, whether words are signed, their bytes, the buffer's address and length, and the registers.
#[derive(FromPyObject)]
pub struct DrawInput(u128, bool, usize, Option<(Value, Value)>, Vec<usize>);

const FIRST_BINARY: u8 = 2;

impl OperationInput {
    fn operation(&self) -> Option<Operation> {
        use Binary::*;
        let &OperationInput(number, bits, constant, second, third) = self;
        let binaries = [
            And,
            Or,
            Xor,
            Add,
            Subtract,
            Multiply,
            Divide,
            ShiftLeft,
            ShiftRight,
            ShiftRightSigned,
            Equal,
            Less,
        ];
        let first = constant as usize;
        let operator = match number {
            0 => Operator::Constant(constant),
            1 => Operator::Register(first),
            14 => Operator::Extract(first, second.try_into().ok()?),
            15 => Operator::ExtendSign(first),
            16 => Operator::Choose(first, second, third),
            17 => Operator::Load,
            _ => Operator::Binary(*binaries.get(usize::from(number - FIRST_BINARY))?, first, second),
        };
        Some(Operation { operator, bits })
    }
}

impl StepInput {
    fn step(self) -> Step {
        let StepInput(end, operands, results, writes, transfer) = self;
        Step {
            end,
            operands,
            results,
            writes: writes
                .into_iter()
                .map(|(register, value, mask)| Write { register, value, mask })
                .collect(),
            transfer: transfer.map(|TransferInput(address, size, stored, must_align)| Transfer {
                address,
                size,
                stored,
                must_align,
            }),
        }
    }
}

impl DrawInput {
    fn draw(self) -> Result<Draw, &'static str> {
        let DrawInput(modulus, is_signed, bytes, buffer, registers) = self;
        let has_registers = registers.len() <= 2 && registers.iter().all(|&register| register < REGISTERS);
        if !(1..=8).contains(&bytes) || !(2..=1 << (8 * bytes)).contains(&modulus) || !has_registers {
            return Err("the draw is malformed");
        }
        Ok(Draw { encoding: Encoding { modulus, is_signed }, bytes, buffer, registers })
    }
}

impl EffectInput {
    pub fn checked(self, storages: u32, draw: Option<DrawInput>) -> Result<Effect, &'static str> {
        let EffectInput(size, operations, steps, condition, skipped, jump, next_state) = self;
        let operations = operations.iter().map(OperationInput::operation).collect::<Option<_>>();
        let effect = Effect {
            size,
            operations: operations.ok_or("an operator is unknown")?,
            steps: steps.into_iter().map(StepInput::step).collect(),
            condition,
            skipped: skipped.step(),
            jump,
            next_state,
            storages,
            draw: draw.map(DrawInput::draw).transpose()?,
        };
        effect.check().map(|()| effect)
    }
}
