import { Alert, Button, Input, Select, Space } from "antd";
import { type KeyboardEvent, useMemo, useState } from "react";
import { CodeEditor } from "@/ui/CodeEditor";
import { Section } from "@/ui/Page";
import { addressOf } from "../wording";
import { type Answer, AnswerPanel } from "./AnswerPanel";
import { onOneLine } from "./answers";
import { type Call, urlOf } from "./calls";
import { CurlPanel } from "./CurlPanel";
import styles from "./playground.module.css";
import { readContent } from "./reading";
import { askedInputs, MOST_VALUES, sampleBody, type Tensor, valuesIn } from "./samples";
import { SendButton, useMaySend } from "./SendButton";
import { REVISION_HEADER, type Target, useSending } from "./sending";
import { usePlaygroundText } from "./text";

const METHODS = ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD"];
const UNKNOWN_INPUTS = [{ name: "input", datatype: "FP32" }];

/** A prediction that is filled from the signature, or for a plain service, any request. */
export function Request({ target }: { target: Target }) {
  const t = usePlaygroundText();
  const [{ send, stop, isBusy, error }, maySend] = [useSending(target), useMaySend(target)];
  const { protocol, signature, lookup, predict_path } = target.revision;
  const isPlain = protocol === "plain";
  const inputs = useMemo(() => askedInputs({ signature, lookup }), [signature, lookup]);
  const isTooLarge = valuesIn(inputs ?? []) > MOST_VALUES;
  const sample = useMemo(
    () => (isPlain || isTooLarge ? "" : sampleBody(protocol, inputs ?? UNKNOWN_INPUTS)),
    [isPlain, isTooLarge, protocol, inputs],
  );
  // What was not typed follows the revision.
  const [typed, setTyped] = useState<Partial<Call>>({});
  const type = (more: Partial<Call>) => setTyped((before) => ({ ...before, ...more }));
  const { method = isPlain ? "GET" : "POST", path = predict_path, body = sample } = typed;
  const hasBody = method !== "GET" && method !== "HEAD";
  const call = { method, path, body: (hasBody && body) || undefined };
  // A plain service may mind the spaces.
  const lineBody = useMemo(() => (hasBody ? (isPlain ? body : onOneLine(body)) : undefined), [hasBody, isPlain, body]);
  const isInside = Boolean(urlOf(addressOf(target.service), path));
  const [answer, setAnswer] = useState<Answer>();

  function submit() {
    if (isBusy || !isInside || !maySend) return;
    setAnswer(undefined);
    void send(call, async (response, began) => {
      const { status, statusText, headers } = response;
      const head = { status, statusText, revision: headers.get(REVISION_HEADER), type: headers.get("content-type") };
      const content = await readContent(response, (content) => setAnswer({ ...head, content }));
      setAnswer({ ...head, content, milliseconds: performance.now() - began });
    });
  }

  function sendByKeys(event: KeyboardEvent) {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    event.stopPropagation(); // the editor would add a line
    submit();
  }

  const refill = !isPlain && (
    <Button type="link" size="small" disabled={!Object.keys(typed).length} onClick={() => setTyped({})}>
      {t("refill")}
    </Button>
  );
  return (
    <>
      <div className={styles.sides}>
        <Section title={t("request")} actions={refill}>
          <div className={styles.inside} onKeyDownCapture={sendByKeys}>
            <div className={styles.line}>
              <Space.Compact>
                <Select
                  aria-label={t("method")}
                  className={styles.method}
                  value={method}
                  options={METHODS.map((value) => ({ value }))}
                  onChange={(method) => type({ method })}
                />
                <Input
                  aria-label={t("path")}
                  aria-invalid={!isInside}
                  classNames={{ input: styles.path }}
                  prefix={<span className="quiet">/</span>}
                  status={isInside ? undefined : "error"}
                  spellCheck={false}
                  value={path}
                  onChange={({ target }) => type({ path: target.value })}
                  onPressEnter={submit}
                />
              </Space.Compact>
              <SendButton target={target} isBusy={isBusy} isComplete={isInside} onSend={submit} onStop={stop} />
            </div>
            {!isInside && <Alert showIcon type="error" title={t("outside")} />}
            {!isPlain && !inputs && <Alert showIcon type="info" title={t("noSignature")} />}
            {!isPlain && isTooLarge && <Alert showIcon type="info" title={t("tooLarge")} />}
            {hasBody && (
              <CodeEditor
                language="json"
                label={t("body")}
                minLines={10}
                value={body}
                onChange={(body) => type({ body })}
              />
            )}
            {!isPlain && signature && inputs && (
              <dl className={styles.signature}>
                <Tensors title={t("inputs")} tensors={inputs} />
                <Tensors title={t("outputs")} tensors={signature.outputs} />
              </dl>
            )}
          </div>
        </Section>
        <AnswerPanel answer={answer} error={error} isBusy={isBusy} />
      </div>
      <CurlPanel target={target} call={{ ...call, body: lineBody }} />
    </>
  );
}

function Tensors({ title, tensors }: { title: string; tensors: readonly Tensor[] }) {
  if (!tensors.length) return null;
  return (
    <>
      <dt>{title}</dt>
      {tensors.map(({ name, datatype, shape }) => (
        <dd key={name} className="mono">
          {name}{" "}
          <span className="quiet">
            {datatype} {shape && `[${shape.join(", ")}]`}
          </span>
        </dd>
      ))}
    </>
  );
}
