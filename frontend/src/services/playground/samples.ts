// Requests are built and kept as text, so that no number passes through JavaScript's 15 digits.

import type { Schemas } from "@/api/client";

export interface Tensor {
  name: string;
  datatype: string;
  /** A size below 0 may vary. Without a shape, not even the rank is known. */
  shape?: readonly number[] | null;
}
export type Protocol = Schemas["RevisionView"]["protocol"];

/** More would stall the page, and exceed a service's usual limit on bodies. */
export const MOST_VALUES = 3_500_000;
const VARIED_UP_TO = 1024;
const PER_LINE = 16;
const IMAGE_RANK = 4;

/** What a caller sends: the keys by which features are looked up, and the inputs that those do not fill. */
export function askedInputs({ signature, lookup }: Pick<Schemas["RevisionView"], "signature" | "lookup">) {
  const own = signature?.inputs.filter(({ name }) => !lookup?.filled.includes(name)) ?? [];
  const keys = lookup?.keys.filter((key) => !own.some(({ name }) => name === key.name)) ?? [];
  return keys.length + own.length ? [...keys, ...own] : undefined;
}

/** One row. Other free sizes are above 1, which convolutions and pooling would shrink to nothing. */
export function sampleShape({ shape }: Tensor): number[] {
  if (!shape) return [1, 1];
  const free = shape.length >= IMAGE_RANK ? 32 : 4;
  return shape.map((size, axis) => (size >= 0 ? size : axis === 0 ? 1 : free));
}

const product = (sizes: readonly number[]) => sizes.reduce((all, size) => all * size, 1);

export function valuesIn(inputs: readonly Tensor[]): number {
  return inputs.reduce((sum, input) => sum + product(sampleShape(input)), 0);
}

/** A whole number is 1, which is good as an index, a mask and a divisor. */
function sampleValues(input: Tensor): string[] {
  const { datatype } = input;
  const length = product(sampleShape(input));
  if (datatype.includes("FP") && length <= VARIED_UP_TO) return Array.from({ length }, (_, at) => `0.${(at % 9) + 1}`);
  return Array<string>(length).fill(datatype === "BOOL" ? "true" : datatype === "BYTES" ? '"text"' : "1");
}

function chunks<Item>(items: readonly Item[], size: number): Item[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, at) => items.slice(at * size, (at + 1) * size));
}

function block(open: string, lines: readonly string[], close: string, indent: string): string {
  return lines.length
    ? `${open}\n${lines.map((line) => `${indent}  ${line}`).join(",\n")}\n${indent}${close}`
    : open + close;
}

function flatList(values: readonly string[], indent: string): string {
  if (values.length <= PER_LINE) return `[${values.join(", ")}]`;
  const [size, comma] = values.length > VARIED_UP_TO ? [VARIED_UP_TO, ","] : [PER_LINE, ", "];
  const lines = chunks(values, size).map((line) => line.join(comma));
  return block("[", lines, "]", indent);
}

function nested(values: readonly string[], [size, ...inner]: readonly number[], comma: string): string {
  if (size === undefined) return values[0] as string;
  if (!inner.length) return `[${values.join(comma)}]`;
  const step = product(inner);
  const parts = Array.from({ length: size }, (_, at) => nested(values.slice(at * step, (at + 1) * step), inner, comma));
  return `[${parts.join(comma)}]`;
}

function openInference(inputs: readonly Tensor[]): string {
  const tensors = inputs.map((input) => {
    const fields = [
      `"name": ${JSON.stringify(input.name)}`,
      `"datatype": "${input.datatype}"`,
      `"shape": [${sampleShape(input).join(", ")}]`,
      `"data": ${flatList(sampleValues(input), "      ")}`,
    ];
    return block("{", fields, "}", "    ");
  });
  return `"inputs": ${block("[", tensors, "]", "  ")}`;
}

/** By columns, the form that also fits inputs which share no first dimension. */
function predict(inputs: readonly Tensor[]): string {
  const columns = inputs.map((input) => {
    const values = sampleValues(input);
    return `${JSON.stringify(input.name)}: ${nested(values, sampleShape(input), values.length > VARIED_UP_TO ? "," : ", ")}`;
  });
  return `"inputs": ${block("{", columns, "}", "  ")}`;
}

export function sampleBody(protocol: Protocol, inputs: readonly Tensor[]): string {
  return block("{", [protocol === "open-inference" ? openInference(inputs) : predict(inputs)], "}", "");
}
