import { complaintIn } from "./answers";

export interface Message {
  role: "system" | "user" | "assistant";
  content: string;
}

export interface ChatSettings {
  system: string;
  maxTokens: number | null;
  temperature: number | null;
}

export function chatBody(model: string, messages: readonly Message[], settings: ChatSettings): string {
  const { system, maxTokens, temperature } = settings;
  const all = [...(system ? [{ role: "system", content: system }] : []), ...messages];
  return JSON.stringify({
    model,
    messages: all.map(({ role, content }) => ({ role, content })),
    max_tokens: maxTokens ?? undefined,
    temperature: temperature ?? undefined,
    stream: true,
  });
}

/** The data of each server-sent event, wherever the network has cut the bytes. */
async function* eventsOf(body: ReadableStream<Uint8Array>): AsyncGenerator<string> {
  const [reader, decoder] = [body.getReader(), new TextDecoder()];
  let rest = "";
  for (let part = await reader.read(); !part.done; part = await reader.read()) {
    const lines = (rest + decoder.decode(part.value, { stream: true })).split("\n");
    rest = lines.pop() as string;
    for (const line of lines) if (line.startsWith("data:")) yield line.slice("data:".length).trim();
  }
}

interface Chunk {
  choices?: { delta?: { content?: string | null }; finish_reason?: string | null }[];
}

/** Gives why the model stopped, or undefined if the stream ended before it did. An error in the stream is thrown. */
export async function readChat(body: ReadableStream<Uint8Array>, onText: (text: string) => void) {
  let reason: string | undefined;
  for await (const data of eventsOf(body)) {
    if (data === "[DONE]") continue;
    const complaint = complaintIn(data);
    if (complaint) throw new Error(complaint);
    const [choice] = (JSON.parse(data) as Chunk).choices ?? [];
    if (choice?.delta?.content) onText(choice.delta.content);
    reason = choice?.finish_reason ?? reason;
  }
  return reason;
}
