import { expect, test } from "vitest";
import { record, undo } from "@/editor/model/history";
import type { Item } from "../queries";
import { Bench, isUnsaved, type Server } from "./bench";
import { byPerson } from "./editing";

/** A bench on a queue in memory, whose items a test may change as another person would. */
async function begin(count: number) {
  const items = Array.from(
    { length: count },
    (_, index) => ({ number: index + 1, revision: 0, state: "open", annotations: [] }) as unknown as Item,
  );
  const world = { items, down: false, time: 0 };
  const server: Server = {
    claim: async (most) => ({
      items: structuredClone(items.filter(({ state, claimed_by }) => state === "open" && !claimed_by).slice(0, most)),
      held_by_others: 0,
    }),
    release: async () => undefined,
    read: async (number) => structuredClone(items[number - 1]),
    history: async () => structuredClone(items.filter(({ state }) => state !== "open").reverse()),
    async send({ number, revision }, decision) {
      if (world.down) throw new Error("no answer");
      if (revision !== items[number - 1].revision) throw Object.assign(new Error(), { code: "outdated" });
      const change =
        decision.verb === "submit" ? { state: "labelled", annotations: decision.annotations } : { state: "skipped" };
      return structuredClone(Object.assign(items[number - 1], change, { revision: revision + 1 }));
    },
  };
  const bench = new Bench(server, () => world.time);
  await bench.start();
  const sheets = () => bench.store.getState().sheets;
  const inHand = () => sheets()[bench.store.getState().at];
  const give = (label: number) => bench.edit((edits) => record(edits, [byPerson({ label })]));
  const submit = (label: number) => (
    give(label),
    bench.decide({ verb: "submit", annotations: inHand().edits.present })
  );
  const stored = () => items.map(({ annotations }) => annotations[0]?.label);
  const unsaved = () =>
    sheets()
      .filter(isUnsaved)
      .map(({ item }) => item.number);
  return { bench, server, world, inHand, give, submit, stored, unsaved };
}

test("the next item is in hand before the last is stored, and none comes twice", async () => {
  const { inHand, submit, stored, unsaved } = await begin(6);
  void submit(1);
  void submit(2);
  expect([inHand().item.number, unsaved()]).toEqual([3, [1, 2]]);
  for (const label of [3, 4, 5, 6]) await submit(label);
  expect([inHand(), stored(), unsaved()]).toEqual([undefined, [1, 2, 3, 4, 5, 6], []]);
});

test("the end is not announced while a decision is still to be stored", async () => {
  const { bench, submit, unsaved } = await begin(2);
  const atRest: number[][] = [];
  void submit(1);
  const last = submit(2);
  bench.store.subscribe(({ fetching }) => fetching || atRest.push(unsaved()));
  await last;
  expect(atRest).toEqual([[]]);
});

test("an item is changed again while its first save is under way, and the work goes on where it stood", async () => {
  const { bench, inHand, submit, stored, unsaved } = await begin(3);
  void submit(1);
  void submit(1);
  void bench.back();
  void bench.back();
  await submit(2);
  expect([inHand().item.number, stored(), unsaved()]).toEqual([3, [2, 1, undefined], []]);
});

test("what could not be stored is kept until it is", async () => {
  const { bench, world, inHand, submit, stored, unsaved } = await begin(2);
  world.down = true;
  await submit(7);
  expect([inHand().item.number, unsaved()]).toEqual([2, [1]]);
  world.down = false;
  await bench.insist(1);
  expect([inHand().item.number, stored(), unsaved()]).toEqual([2, [7, undefined], []]);
});

test("after a conflict either side can be kept, and undo brings one's own back", async () => {
  const { bench, world, inHand, submit, stored, unsaved } = await begin(2);
  for (const item of world.items)
    Object.assign(item, { revision: 1, state: "labelled", annotations: [byPerson({ label: 9 })] });
  void submit(1);
  await submit(2);
  expect([stored(), unsaved()]).toEqual([
    [9, 9],
    [1, 2],
  ]);
  await bench.insist(1);
  await bench.discard(2);
  expect([stored(), unsaved()]).toEqual([[1, 9], []]);
  bench.show(2);
  bench.edit(undo);
  expect(inHand().edits.present[0].label).toBe(2);
});

test("a lost claim keeps the work in hand, and drops the items ahead", async () => {
  const { bench, world, inHand, give, submit } = await begin(3);
  give(1);
  for (const item of world.items.slice(0, 2)) item.claimed_by = "other";
  await bench.renew();
  expect(inHand().lost).toBeUndefined();
  world.time += 11 * 60_000;
  await bench.renew();
  expect([inHand().lost?.claimed_by, inHand().edits.present[0].label]).toEqual(["other", 1]);
  await submit(1);
  expect(inHand().item.number).toBe(3);
});

test("skipping keeps what was drawn as unsaved, and a reopened item comes round with it", async () => {
  const { bench, world, inHand, give, submit, unsaved } = await begin(2);
  give(5);
  await bench.decide({ verb: "skip" });
  expect(unsaved()).toEqual([1]);
  world.items[0].state = "open";
  await submit(1);
  expect([inHand().item.number, inHand().edits.present[0].label]).toEqual([1, 5]);
});

test("going back reaches the work of an earlier visit", async () => {
  const { server, submit } = await begin(3);
  await submit(1);
  await submit(1);
  const later = new Bench(server);
  await later.start();
  await later.back();
  const { sheets, at } = later.store.getState();
  expect([sheets.map(({ item }) => item.number), at]).toEqual([[1, 2, 3], 1]);
});
