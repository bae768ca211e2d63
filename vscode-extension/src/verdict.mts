// What a preview says about its rewrite, and whether it may be applied.
import type { Evidence } from "./protocol";
import { plain } from "./text.mts";

export interface Verdict {
  /** One line, with an icon. */
  label: string;
  detail: string;
  applicable: boolean;
}

export const pending: Verdict = {
  label: "$(loading~spin)\u00a0Running before and after…",
  detail: "Both versions are being run on the same inputs.",
  applicable: true,
};

export const stale: Verdict = {
  label: "$(history)\u00a0Out of date: the file has changed",
  detail: "The file has changed since this preview was made. Preview the rewrite again.",
  applicable: false,
};

const headings = {
  agrees: "$(pass)\u00a0Same results",
  differs: "$(error)\u00a0Results differ",
  notRun: "$(question)\u00a0Not run",
};

export function verdictOf({ outcome, detail }: Evidence): Verdict {
  return {
    label: `${headings[outcome]}: ${plain(detail.replace(/\n[^]*/, " …"))}`,
    detail,
    applicable: outcome !== "differs",
  };
}
