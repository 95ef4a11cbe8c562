// Three-station repeater trial on the Quillon bench, run 31.
// Stations: Alder (west), Mere (middle) and Birch (east). Calibration by Yusuf Adeyemi-Lund.
OPENQASM 3.0;
include "stdgates.inc";

const uint shots = 1200;
const uint max_attempts = 9;
const uint echo_pairs = 4;
const uint readout_trials = 250;
const float[64] west_phase = 3 * pi / 32;
const float[64] east_phase = -5 * pi / 64;
const duration fibre_wait = 640ns;
const duration echo_gap = 120ns;

// In each register, index 0 stores the pair and index 1 is spent to purify it.
qubit[2] alder;
qubit[2] mere_west;
qubit[2] mere_east;
qubit[2] birch;
qubit herald;

extern pick_basis(uint) -> uint[2];
extern drift_estimate(uint, bit) -> float[64];
extern log_attempts(uint, uint, uint);
extern log_readout(uint, uint, uint);
extern tally(uint[2], bit[2], bit[2]);

gate entangle a, b {
    h a;
    cx a, b;
}

// The bench's coupler leaves a small extra phase, which the last line takes out.
gate coupler(theta) a, b {
    cx a, b;
    rz(theta) b;
    cx a, b;
    rz(-0.0184) a;
}

gate twirl a, b {
    rx(pi / 2) a;
    rx(-pi / 2) b;
}

gate unwind(phi) a {
    rz(-phi) a;
    ry(0.0071) a;
}

// Two resets, because one leaves about two per cent in the excited state.
def cool(qubit q) {
    reset q;
    delay[80ns] q;
    reset q;
    bit warm = measure q;
    if (warm == 1) {
        x q;
    }
}

// Hold a stored qubit while the other link is still trying.
def echo(qubit q) {
    for uint k in [1:echo_pairs] {
        delay[echo_gap] q;
        x q;
        delay[2 * echo_gap] q;
        x q;
        delay[echo_gap] q;
    }
}

// Returns 1 when the herald saw the two ends disagree.
def raw_pair(qubit near, qubit far, qubit flag, float[64] offset) -> bit {
    cool(near);
    cool(far);
    cool(flag);
    entangle near, far;
    delay[fibre_wait] far;
    unwind(offset) far;
    cx near, flag;
    cx far, flag;
    bit odd = measure flag;
    return odd;
}

// One round of purification. The stored pair is good when the spent pair agrees.
def purify(qubit[2] left, qubit[2] right) -> bit {
    bit[2] spent;
    twirl left[0], right[0];
    twirl left[1], right[1];
    barrier left, right;
    cx left[0], left[1];
    cx right[0], right[1];
    spent[0] = measure left[1];
    spent[1] = measure right[1];
    return spent[0] ^ spent[1];
}

// A result above max_attempts means that the link never came up.
def build_link(qubit[2] left, qubit[2] right, qubit flag, float[64] offset) -> uint {
    uint attempts = 0;
    bit failed = 1;
    while (failed == 1 && attempts < max_attempts) {
        attempts += 1;
        failed = raw_pair(left[0], right[0], flag, offset);
        if (failed == 0) {
            failed = raw_pair(left[1], right[1], flag, offset);
        }
        if (failed == 0) {
            failed = purify(left, right);
        } else {
            delay[3 * fibre_wait] flag;
        }
    }
    if (failed == 1) {
        attempts += 1;
    }
    return attempts;
}

// Bell measurement at Mere, with the correction made at Birch.
def join_links(qubit west, qubit east, qubit far_end) -> bit[2] {
    bit[2] outcome;
    cx west, east;
    h west;
    outcome[0] = measure west;
    outcome[1] = measure east;
    delay[fibre_wait] far_end;
    if (outcome[1] == 1) {
        x far_end;
    }
    if (outcome[0] == 1) {
        z far_end;
    }
    return outcome;
}

// The four settings of the Bell test: bit 0 is Alder's choice and bit 1 is Birch's.
def read_ends(qubit first, qubit second, uint[2] setting) -> bit[2] {
    bit[2] seen;
    if (setting[0] == 1) {
        ry(-pi / 2) first;
    }
    if (setting[1] == 1) {
        ry(pi / 4) second;
    } else {
        ry(-pi / 4) second;
    }
    barrier first, second;
    seen[0] = measure first;
    seen[1] = measure second;
    return seen;
}

// The lab warms through the afternoon, so the phase is sampled as we go.
def track_drift(qubit probe, qubit partner, uint round_no) -> float[64] {
    cool(probe);
    cool(partner);
    h probe;
    coupler(pi / 8) probe, partner;
    inv @ s probe;
    h probe;
    bit fringe = measure probe;
    return drift_estimate(round_no, fringe);
}

// Readout errors for the analysis: prepare each state in turn and count the wrong answers.
def check_readout(qubit q, uint station) {
    uint false_bright = 0;
    uint false_dark = 0;
    for uint trial in [1:readout_trials] {
        cool(q);
        bit dark = measure q;
        if (dark == 1) {
            false_bright += 1;
        }
        cool(q);
        x q;
        bit bright = measure q;
        if (bright == 0) {
            false_dark += 1;
        }
    }
    log_readout(station, false_bright, false_dark);
}

// Mere's readout was checked on Monday and is not repeated here.
check_readout(alder[0], 0);
check_readout(birch[0], 2);

float[64] drift = 0.0;
for uint shot in [0:shots - 1] {
    if (shot % 50 == 0) {
        drift = track_drift(herald, mere_west[1], shot);
    }
    uint west_tries = build_link(alder, mere_west, herald, west_phase + drift);
    echo(alder[0]);
    echo(mere_west[0]);
    uint east_tries = build_link(mere_east, birch, herald, east_phase - drift / 2);
    log_attempts(shot, west_tries, east_tries);
    if (west_tries <= max_attempts && east_tries <= max_attempts) {
        bit[2] swapped = join_links(mere_west[0], mere_east[0], birch[0]);
        uint[2] basis = pick_basis(shot);
        bit[2] ends = read_ends(alder[0], birch[0], basis);
        tally(basis, swapped, ends);
    }
}
