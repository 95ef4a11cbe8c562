// Hire charges and bookings for the Wexcombe tool library.
// All money is in pence, so that no sum is ever rounded twice.

export type Tier = "standard" | "concession" | "trade";

export interface Tool {
  code: string;
  name: string;
  dailyPence: number;
  depositPence: number;
  needsInduction: boolean;
}

export interface Member {
  id: number;
  name: string;
  tier: Tier;
  inductions: string[];
  owedPence: number;
}

export interface Loan {
  tool: string;
  member: number;
  from: Date;
  due: Date;
  returned?: Date;
}

const DAY_MS = 86400000;
const LONGEST_LOAN_DAYS = 21;
const DEBT_LIMIT_PENCE = 1500;
const LATE_PENCE_A_DAY = 75;

// Closed on Sunday and Monday. The trustees review this each April.
const CLOSED_WEEKDAYS = [0, 1];

export const CATALOGUE: Tool[] = [
  { code: "DR-04", name: "SDS hammer drill", dailyPence: 300, depositPence: 2000, needsInduction: false },
  { code: "FS-01", name: "Floor sander", dailyPence: 1250, depositPence: 6000, needsInduction: true },
  { code: "HT-02", name: "Long-reach hedge trimmer", dailyPence: 450, depositPence: 2500, needsInduction: true },
  { code: "LD-07", name: "Triple ladder, 6.2 m", dailyPence: 200, depositPence: 1500, needsInduction: false },
  { code: "MS-03", name: "Sliding mitre saw", dailyPence: 650, depositPence: 4000, needsInduction: true },
  { code: "PW-02", name: "Pressure washer", dailyPence: 500, depositPence: 3000, needsInduction: false },
  { code: "TC-01", name: "Wet tile cutter", dailyPence: 425, depositPence: 2500, needsInduction: false },
  { code: "WS-05", name: "Wallpaper steamer", dailyPence: 150, depositPence: 0, needsInduction: false },
];

export function addDays(day: Date, count: number): Date {
  return new Date(day.getTime() + count * DAY_MS);
}

export function isOpen(day: Date): boolean {
  return !CLOSED_WEEKDAYS.includes(day.getUTCDay());
}

/** Nobody pays for a day on which the tool could not have been brought in. */
export function openDaysBetween(from: Date, to: Date): number {
  let count = 0;
  for (let day = addDays(from, 1); day <= to; day = addDays(day, 1)) {
    if (isOpen(day)) {
      count += 1;
    }
  }
  return count;
}

export function formatPounds(pence: number): string {
  const sign = pence < 0 ? "-" : "";
  const whole = Math.floor(Math.abs(pence) / 100);
  const rest = String(Math.abs(pence) % 100).padStart(2, "0");
  return `${sign}£${whole}.${rest}`;
}

export function hireCharge(tool: Tool, tier: Tier, days: number): number {
  // Each full week of five open days is charged as three.
  const charged = Math.floor(days / 5) * 3 + Math.min(days % 5, 3);
  const full = tool.dailyPence * Math.max(charged, 1);
  switch (tier) {
    case "concession":
      return Math.round(full * 0.4);
    case "trade":
      return Math.round(full * 1.75);
    default:
      return full;
  }
}

export function lateFee(loan: Loan, tool: Tool, today: Date): number {
  const lateDays = openDaysBetween(loan.due, loan.returned ?? today);
  if (lateDays <= 1) {
    return 0; // One day of grace, agreed at the 2023 general meeting.
  }
  const ceiling = Math.max(tool.depositPence, 500);
  return Math.min(lateDays * LATE_PENCE_A_DAY, ceiling);
}

export class Desk {
  private readonly loans: Loan[] = [];

  constructor(private readonly members: Map<number, Member>) {}

  findTool(code: string): Tool {
    const tool = CATALOGUE.find((entry) => entry.code === code.toUpperCase());
    if (!tool) {
      throw new Error("No tool has that code");
    }
    return tool;
  }

  findMember(id: number): Member {
    const member = this.members.get(id);
    if (!member) {
      throw new Error("That card is not on the members' list");
    }
    return member;
  }

  lend(code: string, id: number, from: Date, days: number): Loan {
    const tool = this.findTool(code);
    const member = this.findMember(id);
    if (days > LONGEST_LOAN_DAYS) {
      throw new RangeError("Loans run for three weeks at most");
    }
    if (member.owedPence > DEBT_LIMIT_PENCE) {
      throw new Error("Please settle the account first");
    }
    // Our insurer asks for this. Volunteers may not waive it.
    if (tool.needsInduction && !member.inductions.includes(tool.code)) {
      throw new Error("This tool needs a safety induction");
    }
    if (this.loans.some((loan) => loan.tool === tool.code && !loan.returned)) {
      throw new Error("That tool is already out");
    }
    let due = addDays(from, days);
    while (!isOpen(due)) {
      due = addDays(due, 1);
    }
    const loan: Loan = { tool: tool.code, member: id, from, due };
    this.loans.push(loan);
    member.owedPence += hireCharge(tool, member.tier, openDaysBetween(from, due));
    return loan;
  }

  takeBack(code: string, today: Date): number {
    const tool = this.findTool(code);
    const loan = this.loans.find((entry) => entry.tool === tool.code && !entry.returned);
    if (!loan) {
      throw new Error("That tool is not out on loan");
    }
    loan.returned = today;
    const fee = lateFee(loan, tool, today);
    this.findMember(loan.member).owedPence += fee;
    return fee;
  }

  /** Printed each Saturday for whoever makes the phone calls. */
  overdueList(today: Date): string[] {
    const late = this.loans.filter((loan) => !loan.returned && loan.due < today);
    late.sort((a, b) => a.due.getTime() - b.due.getTime());
    return late.map((loan) => {
      const tool = this.findTool(loan.tool);
      const fee = formatPounds(lateFee(loan, tool, today));
      return `${this.findMember(loan.member).name}: ${tool.name}, ${fee} so far`;
    });
  }
}
