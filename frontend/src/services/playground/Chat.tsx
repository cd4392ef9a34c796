import { CommentOutlined } from "@ant-design/icons";
import { Button, Form, Input, Spin } from "antd";
import { type KeyboardEvent, useState } from "react";
import { FormField } from "@/ui/FormField";
import { Section } from "@/ui/Page";
import { Refusal } from "@/ui/ProblemList";
import { Empty } from "@/ui/states";
import { NumberField } from "../form/controls";
import { complaintIn } from "./answers";
import { chatBody, type ChatSettings, type Message, readChat } from "./chatStream";
import { CurlPanel } from "./CurlPanel";
import styles from "./playground.module.css";
import { readContent } from "./reading";
import { SendButton, useMaySend } from "./SendButton";
import { REVISION_HEADER, type Target, useSending } from "./sending";
import { usePlaygroundText } from "./text";

interface Turn extends Message {
  revision?: string | null;
  /** Why the model stopped. */
  reason?: string;
}

export function Chat({ target }: { target: Target }) {
  const t = usePlaygroundText();
  const [{ send, stop, isBusy, error, forget }, maySend] = [useSending(target), useMaySend(target)];
  const [turns, setTurns] = useState<Turn[]>([]);
  const [draft, setDraft] = useState("");
  const [settings, setSettings] = useState<ChatSettings>({ system: "", maxTokens: null, temperature: null });
  const callOf = (messages: Message[]) => ({
    method: "POST",
    path: target.revision.predict_path,
    body: chatBody(target.service.name, messages, settings),
    streams: true,
  });
  const asking = (content: string): Turn[] => [...turns, { role: "user", content }];

  async function submit() {
    if (isBusy || !maySend || !draft.trim()) return;
    const asked = asking(draft);
    let reply: Turn = { role: "assistant", content: "" };
    const tell = (more: Partial<Turn>) => setTurns([...asked, (reply = { ...reply, ...more })]);
    tell({});
    setDraft("");
    await send(callOf(asked), async (response) => {
      if (!response.ok || !response.body) {
        const { text = "" } = await readContent(response);
        throw new Error(complaintIn(text) ?? `HTTP ${response.status} ${text.slice(0, 500)}`);
      }
      tell({ revision: response.headers.get(REVISION_HEADER) });
      const reason = await readChat(response.body, (text) => tell({ content: reply.content + text }));
      if (!reason) throw new Error(t("chat.brokeOff"));
      tell({ reason });
    });
    if (reply.content || reply.reason) return;
    // Unanswered, the message goes back to where it can be changed and sent again.
    setTurns(turns);
    setDraft((since) => (since ? `${draft}\n${since}` : draft));
  }

  function sendByEnter(event: KeyboardEvent) {
    if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing) return;
    event.preventDefault();
    void submit();
  }

  function clear() {
    setTurns([]);
    forget();
  }

  const clearing = (
    <Button type="link" size="small" disabled={isBusy || !turns.length} onClick={clear}>
      {t("chat.clear")}
    </Button>
  );
  const shown = draft.trim() || !turns.length ? asking(draft || t("chat.example")) : turns.slice(0, -1);
  return (
    <>
      <div className={`${styles.sides} ${styles.chat}`}>
        <Section title={t("chat.title")} actions={clearing}>
          <div className={styles.scroller}>
            {turns.length ? (
              <Turns turns={turns} isBusy={isBusy} />
            ) : (
              <Empty icon={<CommentOutlined />} title={t("chat.empty")} description={t("chat.emptyHelp")} />
            )}
          </div>
          <div className={styles.inside}>
            <Refusal error={error} />
            <div className={styles.line}>
              <Input.TextArea
                aria-label={t("chat.message")}
                placeholder={t("chat.message")}
                autoSize={{ maxRows: 8 }}
                value={draft}
                onChange={({ target }) => setDraft(target.value)}
                onKeyDown={sendByEnter}
              />
              <SendButton
                target={target}
                isBusy={isBusy}
                isComplete={Boolean(draft.trim())}
                onSend={() => void submit()}
                onStop={stop}
              />
            </div>
          </div>
        </Section>
        <Settings value={settings} onChange={setSettings} />
      </div>
      <CurlPanel target={target} call={callOf(shown)} />
    </>
  );
}

function Turns({ turns, isBusy }: { turns: Turn[]; isBusy: boolean }) {
  const t = usePlaygroundText();
  return (
    <div role="log" aria-label={t("chat.title")} aria-busy={isBusy} className={styles.turns}>
      {turns.map(({ role, content, revision, reason }, at) => (
        <article key={at} data-role={role} aria-label={t(role === "user" ? "chat.you" : "chat.model")}>
          <p>{content || (!reason && <Spin size="small" />)}</p>
          <small>
            {[revision && t("chat.by", { revision }), reason === "length" && t("chat.long")]
              .filter(Boolean)
              .join(" · ")}
          </small>
        </article>
      ))}
    </div>
  );
}

function Settings({ value, onChange }: { value: ChatSettings; onChange: (value: ChatSettings) => void }) {
  const t = usePlaygroundText();
  const number = (name: "maxTokens" | "temperature") => ({
    label: t(`chat.${name}`),
    usual: t("chat.usual"),
    value: value[name],
    onChange: (typed?: number) => onChange({ ...value, [name]: typed ?? null }),
  });
  return (
    <Section title={t("chat.settings")}>
      <Form layout="vertical" className={styles.settings}>
        <FormField label={t("chat.system")}>
          <Input.TextArea
            autoSize={{ minRows: 4, maxRows: 10 }}
            value={value.system}
            onChange={({ target }) => onChange({ ...value, system: target.value })}
          />
        </FormField>
        <NumberField {...number("maxTokens")} whole />
        <NumberField {...number("temperature")} />
      </Form>
    </Section>
  );
}
