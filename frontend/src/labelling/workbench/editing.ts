import type { Annotation, Item, Label } from "../queries";

/** What the editors of boxes and spans are given. */
export interface EditorProps {
  item: Item;
  annotations: Annotation[];
  labelOf: (annotation: Pick<Annotation, "label">) => Label | undefined;
  /** That of the next box or span. Without one, or for a viewer, none can be added. */
  active: Label | undefined;
  readOnly: boolean;
  selected: number | undefined;
  onSelect: (index: number | undefined) => void;
  /** Changes of the same `burst` in quick succession are undone together. */
  onChange: (annotations: Annotation[], burst?: string) => void;
}

type Said = Pick<Annotation, "label"> & Partial<Pick<Annotation, "box" | "span">>;

/** Whatever a person makes or changes is theirs, and no longer a model's. */
export const byPerson = ({ label, box = null, span = null }: Said): Annotation => ({
  label,
  box,
  span,
  source: "person",
  service: null,
  model: null,
  score: null,
});

export function changed(annotations: Annotation[], index: number, change: Partial<Said>): Annotation[] {
  return annotations.map((each, at) => (at === index ? byPerson({ ...each, ...change }) : each));
}

export function withClass(annotations: Annotation[], label: number, several: boolean): Annotation[] {
  const has = annotations.some((each) => each.label === label);
  if (several) return has ? annotations.filter((each) => each.label !== label) : [...annotations, byPerson({ label })];
  return has && annotations.length === 1 ? annotations : [byPerson({ label })];
}
