import { createStore } from "zustand";
import { type History, startHistory } from "@/editor/model/history";
import type { Annotation, Item } from "../queries";

export type Decision =
  { verb: "submit"; annotations: Annotation[] } | { verb: "skip" } | { verb: "return"; comment: string };

export interface Server {
  /** All the items that the user holds, topped up to `count`. */
  claim(count: number): Promise<{ items: Item[]; held_by_others: number }>;
  release(): Promise<unknown>;
  read(number: number): Promise<Item>;
  /** What the user last worked on, newest first. */
  history(): Promise<Item[]>;
  send(item: Item, decision: Decision): Promise<Item>;
}

/** An item with the work on it. */
export interface Sheet {
  item: Item;
  edits: History<Annotation[]>;
  /** `held` is claimed and waits for a decision. `loose` is only looked at, or has had its decision. */
  hold: "held" | "loose";
  sending: number;
  /** Its decision was not stored. `theirs` is what someone else has made of the item meanwhile. */
  refused?: { decision: Decision; error: unknown; theirs?: Item };
  /** The claim ran out and the item went to someone else. This is how it stands now. */
  lost?: Item;
}

export interface BenchState {
  /** In the order of work: those that are done, the one in hand, and those fetched ahead. */
  sheets: Sheet[];
  /** The index of the one in hand. Past the last, there is none. */
  at: number;
  fetching: boolean;
  /** Why no more items could be had. */
  error?: unknown;
  heldByOthers: number;
  /** Nothing lies before the first sheet. */
  atBeginning: boolean;
}

const HELD = 4;
const MOST_HELD = 10;
const RENEW_AFTER_MS = 60_000;
const KEPT_BEHIND = 200;

const meaning = (annotations: Annotation[]) =>
  annotations.map(({ label, box, span }) => `${label}:${box ?? span ?? ""}`).sort();
export const sameMeaning = (a: Annotation[], b: Annotation[]) => meaning(a).join() === meaning(b).join();
export const isEdited = ({ item, edits }: Sheet) =>
  item.annotations !== edits.present && !sameMeaning(item.annotations, edits.present);
export const isUnsaved = (sheet: Sheet) => sheet.sending > 0 || Boolean(sheet.refused) || isEdited(sheet);

function sheetOf(item: Item, hold: Sheet["hold"]): Sheet {
  return { item, hold, edits: startHistory(item.annotations), sending: 0 };
}

// One request at a time, across benches: no answer is then older than the one before it.
let lastRequest: Promise<unknown> = Promise.resolve();
function inTurn(request: () => Promise<unknown>): Promise<unknown> {
  return (lastRequest = lastRequest.then(request, request));
}

/** A person's way through a queue. A decision moves on at once and is stored meanwhile. */
export class Bench {
  readonly store = createStore<BenchState>(() => ({
    sheets: [],
    at: 0,
    fetching: true,
    heldByOthers: 0,
    atBeginning: false,
  }));
  private open = false;
  private claimedAt?: number;
  private claimsWaiting = 0;

  constructor(
    private readonly server: Server,
    private readonly now = Date.now,
  ) {}

  /** With the number of an item, the queue is left alone until that one is done. */
  start(first?: number) {
    this.open = true;
    if (first === undefined) return this.claim();
    return this.fetch(async () => this.set({ sheets: [sheetOf(await this.server.read(first), "loose")], at: 0 }));
  }

  stop() {
    this.open = false;
    // A claim that cannot be given back runs out by itself.
    return inTurn(async () => this.claimedAt !== undefined && this.server.release().catch(() => undefined));
  }

  /** Called at each sign of life, so that a forgotten window lets its items go. */
  renew() {
    if (this.claimedAt !== undefined && this.now() - this.claimedAt > RENEW_AFTER_MS) return this.claim();
  }

  claim() {
    this.claimedAt = this.now();
    this.claimsWaiting += 1;
    return this.fetch(async () => {
      if (--this.claimsWaiting > 0 || !this.open) return; // the last one in line does it for all
      const stuck = this.state.sheets.filter(({ refused }) => refused).length;
      const { items, held_by_others } = await this.server.claim(Math.min(HELD + stuck, MOST_HELD));
      this.set({ heldByOthers: held_by_others });
      for (const item of items) this.take(item);
      for (const { item, hold } of this.state.sheets) {
        if (hold === "held" && !items.some(({ number }) => number === item.number)) await this.lose(item.number);
      }
    });
  }

  edit(change: (edits: Sheet["edits"]) => Sheet["edits"]) {
    const sheet = this.current;
    if (sheet) this.update(sheet.item.number, ({ edits }) => ({ edits: change(edits) }));
  }

  decide(decision: Decision) {
    const sheet = this.current;
    if (!sheet) return;
    const sent = this.send(sheet.item.number, decision);
    // From an item that one went back to, this returns to where the work stood.
    const { sheets, at } = this.state;
    const next = sheets.findIndex(({ hold }, index) => index > at && hold === "held");
    this.set({ at: next < 0 ? sheets.length : next });
    return sent;
  }

  /** Sends a refused decision again, over whatever someone else has stored. */
  insist(number: number) {
    const { refused, item, edits } = this.find(number) ?? {};
    if (!refused || !item || !edits) return;
    this.update(number, () => ({ item: refused.theirs ?? item }));
    const { decision } = refused;
    return this.send(number, decision.verb === "submit" ? { ...decision, annotations: edits.present } : decision);
  }

  /** Shows what the server has. Undo brings the work back. */
  discard(number: number) {
    this.update(number, ({ item, edits, refused, lost }) => {
      const stored = refused?.theirs ?? lost ?? item;
      const past = [...edits.past, edits.present];
      return {
        item: stored,
        edits: { past, present: stored.annotations, future: [] },
        refused: undefined,
        lost: undefined,
      };
    });
    return this.claim();
  }

  show(number: number) {
    const at = this.state.sheets.findIndex(({ item }) => item.number === number);
    if (at >= 0) this.set({ at });
  }

  forward() {
    this.set({ at: Math.min(this.state.at + 1, this.state.sheets.length) });
    if (!this.current) return this.claim();
  }

  back() {
    if (this.state.at > 0) return this.set({ at: this.state.at - 1 });
    return this.fetch(async () => {
      const earlier = (await this.server.history()).filter(({ number }) => !this.find(number)).reverse();
      const { sheets, at } = this.state;
      if (!earlier.length) return this.set({ atBeginning: true });
      this.set({
        sheets: [...earlier.map((item) => sheetOf(item, "loose")), ...sheets],
        at: earlier.length + (at || -1),
      });
    });
  }

  private send(number: number, decision: Decision) {
    this.update(number, ({ sending }) => ({
      sending: sending + 1,
      refused: undefined,
      lost: undefined,
      hold: "loose",
    }));
    void inTurn(async () => {
      const sheet = this.find(number);
      if (!sheet) return;
      try {
        const item = await this.server.send(sheet.item, decision);
        this.update(number, ({ edits }) => ({
          item,
          refused: undefined,
          // The server's own say which of them are confirmed.
          edits:
            decision.verb === "submit" && edits.present === decision.annotations
              ? { ...edits, present: item.annotations }
              : edits,
        }));
      } catch (error) {
        const stored = await this.server.read(number).catch(() => undefined);
        const conflict = (error as { code?: string }).code === "outdated";
        this.update(number, () => ({ refused: { decision, error, theirs: conflict ? stored : undefined } }));
      }
      this.update(number, ({ sending }) => ({ sending: sending - 1 }));
      this.forgetOldest();
    });
    return this.claim();
  }

  private take(item: Item) {
    const known = this.find(item.number);
    if (known && (known.sending || known.refused)) return;
    const ahead = known?.hold === "held" && this.state.sheets.indexOf(known) > this.state.at;
    if (known && (ahead || known === this.current)) {
      const untouched = known !== this.current && !isEdited(known);
      return this.update(item.number, () => (untouched ? sheetOf(item, "held") : { hold: "held", lost: undefined }));
    }
    // One that was done may come round again: sent back, reopened, passed over, or discarded.
    if (known) this.drop(known);
    const sheet = sheetOf(item, "held");
    this.set({ sheets: [...this.state.sheets, known && isEdited(known) ? { ...sheet, edits: known.edits } : sheet] });
  }

  private async lose(number: number) {
    const sheet = this.find(number);
    if (sheet?.hold !== "held") return;
    if (sheet !== this.current && !isEdited(sheet)) return this.drop(sheet);
    const lost = await this.server.read(number);
    this.update(number, ({ hold }) => (hold === "held" ? { lost, hold: "loose" } : {}));
  }

  private forgetOldest() {
    const oldest = this.state.sheets.slice(0, Math.max(this.state.at - KEPT_BEHIND, 0));
    for (const sheet of oldest) if (!isUnsaved(sheet)) this.drop(sheet);
  }

  private fetch(request: () => Promise<unknown>) {
    this.set({ fetching: true });
    return inTurn(async () => {
      const error = await request().then(
        () => undefined,
        (failure: unknown) => failure,
      );
      this.set({ error, fetching: this.claimsWaiting > 0 });
    });
  }

  private drop(sheet: Sheet) {
    const { sheets, at } = this.state;
    this.set({ sheets: sheets.filter((each) => each !== sheet), at: sheets.indexOf(sheet) < at ? at - 1 : at });
  }

  private update(number: number, change: (sheet: Sheet) => Partial<Sheet>) {
    this.set({
      sheets: this.state.sheets.map((sheet) => (sheet.item.number === number ? { ...sheet, ...change(sheet) } : sheet)),
    });
  }

  private find(number: number) {
    return this.state.sheets.find(({ item }) => item.number === number);
  }

  private set(change: Partial<BenchState>) {
    this.store.setState(change);
  }

  private get state() {
    return this.store.getState();
  }

  private get current(): Sheet | undefined {
    return this.state.sheets[this.state.at];
  }
}
