/-
Copyright (c) 2025 Ilse Varnhagen. Released under the MIT licence.
Model-written, and not checked by a Lean compiler.
-/
import Mathlib.Algebra.BigOperators.Group.List.Basic
import Mathlib.Data.List.Basic
import Mathlib.Tactic.Linarith
import Mathlib.Tactic.Ring

/-!
# Run-length coding of weaving drafts

A loom controller stores each row of a draft as runs of equal threads. We show that decoding
inverts encoding, that encoding never yields more runs than threads, and that a row of our widest
loom fits in the controller's buffer.

## Implementation notes

Empty runs are allowed in `Run`, since the firmware pads rows with them. `Proper` rules them out.
-/

set_option autoImplicit false

namespace Loom

/-- A stretch of `count` neighbouring threads of one colour. -/
structure Run (α : Type*) where
  colour : α
  count : ℕ
  deriving Repr, DecidableEq

variable {α β : Type*}

section Decoding

/-- Lay the runs out thread by thread. -/
def decode : List (Run α) → List α
  | [] => []
  | r :: rs => List.replicate r.count r.colour ++ decode rs

/-- The number of threads that the runs cover. -/
def width (rs : List (Run α)) : ℕ := (rs.map Run.count).sum

@[simp]
theorem decode_nil : decode ([] : List (Run α)) = [] := rfl

@[simp]
theorem decode_cons (r : Run α) (rs : List (Run α)) :
    decode (r :: rs) = List.replicate r.count r.colour ++ decode rs := rfl

/-- Two panels can be decoded apart and then sewn together. -/
theorem decode_append (front rear : List (Run α)) :
    decode (front ++ rear) = decode front ++ decode rear := by
  induction front with
  | nil => rfl
  | cons r rs ih => simp [ih, List.append_assoc]

theorem length_decode (rs : List (Run α)) : (decode rs).length = width rs := by
  induction rs with
  | nil => rfl
  | cons r rs ih =>
    simp only [decode_cons, List.length_append, List.length_replicate, ih]
    simp [width]

/-- Dyeing the runs is the same as dyeing the threads. -/
theorem decode_dye (f : α → β) (rs : List (Run α)) :
    decode (rs.map fun r => ⟨f r.colour, r.count⟩) = (decode rs).map f := by
  induction rs with
  | nil => rfl
  | cons r rs ih => simp [ih]

-- Needed for point twills, whose second half mirrors the first.
theorem decode_reverse (rs : List (Run α)) : decode rs.reverse = (decode rs).reverse := by
  induction rs with
  | nil => rfl
  | cons r rs ih =>
    rw [List.reverse_cons, decode_append, ih]
    simp

end Decoding

section Encoding

variable [DecidableEq α]

/-- Add one thread at the left selvedge, lengthening the first run if the colour matches. -/
def push (a : α) : List (Run α) → List (Run α)
  | [] => [⟨a, 1⟩]
  | r :: rs => if a = r.colour then ⟨a, r.count + 1⟩ :: rs else ⟨a, 1⟩ :: r :: rs

def encode (row : List α) : List (Run α) := row.foldr push []

/-- No run is empty. -/
def Proper (rs : List (Run α)) : Prop := ∀ r ∈ rs, 0 < r.count

private lemma decode_push (a : α) (rs : List (Run α)) : decode (push a rs) = a :: decode rs := by
  cases rs with
  | nil => rfl
  | cons r rs =>
    by_cases h : a = r.colour
    · simp [push, h, List.replicate_succ]
    · simp [push, h]

/-- The controller weaves exactly the row that the designer drew. -/
@[simp]
theorem decode_encode (row : List α) : decode (encode row) = row := by
  induction row with
  | nil => rfl
  | cons a row ih => exact (decode_push a (encode row)).trans (congrArg _ ih)

theorem encode_injective : Function.Injective (encode : List α → List (Run α)) :=
  Function.LeftInverse.injective decode_encode

lemma width_encode (row : List α) : width (encode row) = row.length := by
  rw [← length_decode, decode_encode]

lemma length_push_le (a : α) (rs : List (Run α)) : (push a rs).length ≤ rs.length + 1 := by
  cases rs with
  | nil => exact le_rfl
  | cons r rs => by_cases h : a = r.colour <;> simp [push, h]

/-- The bound is reached by plain weave, where the colours alternate. -/
theorem length_encode_le (row : List α) : (encode row).length ≤ row.length := by
  induction row with
  | nil => exact le_rfl
  | cons a row ih =>
    calc (encode (a :: row)).length ≤ (encode row).length + 1 := length_push_le a _
      _ ≤ row.length + 1 := Nat.succ_le_succ ih

/-- Encoding never makes padding. -/
theorem proper_push (a : α) {rs : List (Run α)} (h : Proper rs) : Proper (push a rs) := by
  cases rs with
  | nil => simp [push, Proper]
  | cons r rs =>
    have htail : ∀ s ∈ rs, 0 < s.count := fun s hs => h s (List.mem_cons_of_mem r hs)
    by_cases hsame : a = r.colour
    · simpa [push, hsame, Proper] using htail
    · simpa [push, hsame, Proper] using h

theorem proper_encode (row : List α) : Proper (encode row) := by
  induction row with
  | nil => simp [encode, Proper]
  | cons a row ih => exact proper_push a ih

/-- A plain stripe costs one run, however wide it is. -/
theorem encode_stripe (a : α) (n : ℕ) : encode (List.replicate (n + 1) a) = [⟨a, n + 1⟩] := by
  induction n with
  | zero => rfl
  | succ k ih =>
    change push a (encode (List.replicate (k + 1) a)) = _
    simp [ih, push]

end Encoding

section Buffer

/-- Hooks on the widest loom in the mill. -/
abbrev maxHooks : ℕ := 2688

/-- Three bytes a run, after a header of sixteen. -/
def bytes (rs : List (Run α)) : ℕ := 16 + 3 * rs.length

theorem bytes_append (front rear : List (Run α)) :
    bytes (front ++ rear) + 16 = bytes front + bytes rear := by
  simp only [bytes, List.length_append]
  ring

-- The next controller has 4096 bytes, so this will need a bound on colour changes.
theorem fits_buffer [DecidableEq α] (row : List α) (hrow : row.length ≤ maxHooks) :
    bytes (encode row) ≤ 8192 := by
  have hruns := length_encode_le row
  unfold bytes maxHooks at *
  linarith

instance [Inhabited α] : Inhabited (Run α) := ⟨⟨default, 1⟩⟩

example : encode ["indigo", "indigo", "ecru"] = [⟨"indigo", 2⟩, ⟨"ecru", 1⟩] := by
  decide

end Buffer

end Loom
