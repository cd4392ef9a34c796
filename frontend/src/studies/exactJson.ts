// JSON whose numbers keep their spelling, since a trial is given `1.0` or a whole number of 20 digits as it stands.
// In a browser without `JSON.rawJSON`, they become JavaScript's numbers.
const { rawJSON } = JSON as { rawJSON?: (text: string) => object };

export function parseExact(text: string): unknown {
  return JSON.parse(text, (_, value: unknown, context?: { source?: string }) => {
    const source = typeof value === "number" ? context?.source : undefined;
    return rawJSON && source && source !== String(value) ? rawJSON(source) : value;
  });
}
