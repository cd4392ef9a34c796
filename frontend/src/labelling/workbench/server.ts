import { api, unwrap } from "@/api/client";
import { type Annotation, type Item, ONE, type Path, type Queue } from "../queries";
import { type Decision, sameMeaning, type Server } from "./bench";

const ITEM = `${ONE}/items/{item}` as const;
const asInput = (annotations: Annotation[]) => annotations.map(({ label, box, span }) => ({ label, box, span }));

export function serverOf(path: Path, queue: Queue, onStored: () => void): Server {
  function request({ number, revision, annotations: stored }: Item, decision: Decision) {
    const params = { path: { ...path, item: number } };
    if (decision.verb === "skip") return api.POST(`${ITEM}/skip`, { params, body: { revision } });
    if (decision.verb === "return") {
      return api.POST(`${ITEM}/review`, { params, body: { revision, verdict: "return", comment: decision.comment } });
    }
    const annotations = asInput(decision.annotations);
    if (queue === "label") return api.PUT(`${ITEM}/annotations`, { params, body: { revision, annotations } });
    const corrected = sameMeaning(stored, decision.annotations) ? undefined : annotations;
    return api.POST(`${ITEM}/review`, { params, body: { revision, verdict: "accept", annotations: corrected } });
  }

  return {
    claim: (count) => unwrap(api.POST(`${ONE}/claims`, { params: { path }, body: { queue, count } })),
    release: () => unwrap(api.DELETE(`${ONE}/claims`, { params: { path }, keepalive: true })),
    read: (item) => unwrap(api.GET(ITEM, { params: { path: { ...path, item } } })),
    async history() {
      const { items } = await unwrap(api.GET(`${ONE}/history`, { params: { path } }));
      const reviewed = ({ state }: Item) => state === "accepted" || state === "returned";
      return items.filter((item) => reviewed(item) === (queue === "review"));
    },
    async send(item, decision) {
      const stored = await unwrap(request(item, decision));
      onStored();
      return stored;
    },
  };
}
