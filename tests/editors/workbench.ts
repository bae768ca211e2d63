// What a user does and sees in VS Code. Every step waits for the screen, never for a time.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import type { Locator, Page } from "playwright-core";
import { root, samples } from "./project.ts";

/** How long any one step may take, in milliseconds. */
const patience = 30_000;

export const sample = (name: string) => readFileSync(path.join(samples, name), "utf8");

/** Repeats `check` until it passes, for what no selector can wait on. */
export async function eventually(check: () => unknown): Promise<void> {
  const deadline = Date.now() + patience;
  for (;;) {
    try {
      await check();
      return;
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await setTimeout(100);
    }
  }
}

export class Workbench {
  readonly page: Page;
  readonly editor: Locator;
  readonly diff: Locator;
  readonly applyButton: Locator;
  readonly status: Locator;

  constructor(page: Page) {
    page.setDefaultTimeout(patience);
    this.page = page;
    this.editor = page.locator(".editor-instance > .monaco-editor");
    this.diff = page.locator(".monaco-diff-editor .editor.modified");
    this.applyButton = page.locator('.editor-actions a[aria-label^="Apply Rewrite"]');
    this.status = page.locator('[id="tensor-lsp.tensor-lsp.status"]');
  }

  /** A test that starts with no editor open, and leaves a screenshot if it fails. */
  test(name: string, body: () => Promise<void>): void {
    test(name, async () => {
      try {
        await body();
      } catch (error) {
        await this.screenshot(`failed ${name}`);
        throw error;
      } finally {
        await this.reset();
      }
    });
  }

  async screenshot(name: string): Promise<void> {
    const file = `${name.replace(/\W+/g, "-")}.png`;
    await this.page.screenshot({ path: path.join(root, "build/editors", file) });
  }

  async run(command: string): Promise<void> {
    await this.page.keyboard.press("F1");
    await this.page.locator(".quick-input-box input").fill(`>${command}`);
    await this.choice(command).click();
  }

  /** A row of the quick pick. */
  choice(label: string): Locator {
    return this.page.locator(".quick-input-list .monaco-list-row", { hasText: label }).first();
  }

  async open(name: string): Promise<void> {
    await this.page.locator(".explorer-folders-view").getByText(name, { exact: true }).dblclick();
    // The row's tooltip would cover the next one.
    await this.page.mouse.move(0, 0);
    await this.page.locator(`.editor-instance > .monaco-editor[data-uri*="/${name}"]`).waitFor();
  }

  /** Opens a file and puts the cursor on its suggestion. */
  async goToSuggestion(name: string): Promise<void> {
    await this.open(name);
    await this.editor.locator(".squiggly-info").first().waitFor();
    // By keyboard, since a code lens that arrives late moves the lines under a mouse.
    await this.page.keyboard.press("F8");
    const message = this.editor.locator(".marker-widget");
    await message.waitFor();
    await this.page.keyboard.press("Escape");
    await message.waitFor({ state: "detached" });
  }

  /** Opens the lightbulb's menu, moves to an action and presses `key` on it. */
  async pickAction(title: RegExp, key = "Enter"): Promise<void> {
    const rows = this.page.locator(".action-widget .monaco-list-row.action");
    // VS Code drops the request when diagnostics arrive at the same moment.
    await eventually(async () => {
      await this.page.keyboard.press("Control+.");
      await rows.filter({ hasText: title }).first().waitFor({ timeout: 3000 });
    });
    await eventually(async () => {
      const focused = await rows.and(this.page.locator(".focused")).innerText();
      if (!title.test(focused)) await this.page.keyboard.press("ArrowDown");
      assert.match(focused, title);
    });
    await this.page.keyboard.press(key);
  }

  async openPreview(name: string): Promise<void> {
    await this.goToSuggestion(name);
    await this.pickAction(/^Preview/);
    await this.diff.waitFor();
  }

  lens(text: string | RegExp): Locator {
    return this.diff.locator(".codelens-decoration a", { hasText: text });
  }

  notification(text: string | RegExp): Locator {
    return this.page.locator(".notification-toast", { hasText: text });
  }

  /** The lines on the screen, without inlay hints. */
  text(editor = this.editor): Promise<string> {
    return editor.locator(".lines-content > .view-lines > .view-line").evaluateAll((lines) =>
      lines
        .sort((a, b) => parseFloat(a.style.top) - parseFloat(b.style.top))
        .map((line) =>
          [...line.querySelectorAll('span > span:not([class*="dyn-rule"])')]
            .map((piece) => piece.textContent.replaceAll("\u00a0", " "))
            .join(""),
        )
        .join("\n"),
    );
  }

  shows(expected: string | RegExp, editor = this.editor): Promise<void> {
    return eventually(async () => {
      const text = await this.text(editor);
      if (typeof expected === "string") assert.equal(text, expected);
      else assert.match(text, expected);
    });
  }

  /** Waits for a rewrite in the file, then checks that one undo restores the sample. */
  async showsAndUndoes(rewritten: RegExp, name: string): Promise<void> {
    await this.shows(rewritten);
    await this.page.keyboard.press("Control+z");
    await this.shows(sample(name));
  }

  private async reset(): Promise<void> {
    await this.page.keyboard.press("Escape");
    const tabs = this.page.locator(".tabs-container .tab");
    const active = tabs.and(this.page.locator(".active"));
    // A tab may be on its way out already, so each round looks afresh.
    await eventually(async () => {
      const open = await tabs.count();
      if (open === 0) return;
      const dirty = await active.and(this.page.locator(".dirty")).count();
      if (dirty) await this.run("View: Revert and Close Editor");
      else await active.click({ button: "middle", timeout: 3000 });
      await tabs.nth(open - 1).waitFor({ state: "detached", timeout: 3000 });
      assert.equal(await tabs.count(), 0);
    });
  }
}
