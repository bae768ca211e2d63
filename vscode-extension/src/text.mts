// Wording that several parts share.

/**
 * Keeps text from a user's file from being read as markup. VS Code turns `[a](command:b)` in a
 * notification into a link and `$(a)` in a label into an icon, and notifications have no escape.
 */
export function plain(text: string): string {
  return text.replace(/([\]$])\(/g, "$1\u200b(");
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function counted(count: number, noun: string): string {
  return `${count === 0 ? "No" : count} ${noun}${count === 1 ? "" : "s"}`;
}
