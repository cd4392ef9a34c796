import { DownloadOutlined, ThunderboltOutlined } from "@ant-design/icons";
import { Alert, Button, Spin } from "antd";
import { useMemo } from "react";
import { formatSize } from "@/monitoring/amounts";
import { CodeEditor } from "@/ui/CodeEditor";
import { saveAs } from "@/ui/download";
import { Section } from "@/ui/Page";
import { Refusal } from "@/ui/ProblemList";
import { Sentence } from "@/ui/Sentence";
import { Empty } from "@/ui/states";
import { useCommonText } from "@/ui/text";
import { formatFigure } from "../charts/lines";
import { RevisionMark } from "../marks";
import { complaintIn, layOut } from "./answers";
import styles from "./playground.module.css";
import { type Content, MOST_BYTES } from "./reading";
import { usePlaygroundText } from "./text";

export interface Answer {
  /** 0 for a redirect, of which a browser tells a page nothing. */
  status: number;
  statusText: string;
  /** Null if the gateway answered by itself. */
  revision: string | null;
  type: string | null;
  content: Content;
  /** Undefined until it is whole. */
  milliseconds?: number;
}

export function AnswerPanel({ answer, error, isBusy }: { answer?: Answer; error: unknown; isBusy: boolean }) {
  const t = usePlaygroundText();
  const waiting = <Empty icon={<Spin />} title={t("waiting")} description={t("waitingHelp")} />;
  const empty = <Empty icon={<ThunderboltOutlined />} title={t("noAnswer")} description={t("noAnswerHelp")} />;
  return (
    <Section
      title={t("answer")}
      actions={
        <div role="status" aria-label={t("outcome")} className={styles.outcome}>
          {answer?.status ? <Outcome answer={answer} /> : null}
        </div>
      }
    >
      <div className={styles.inside}>
        <Refusal error={error} />
        {answer ? <Body answer={answer} /> : !error && (isBusy ? waiting : empty)}
      </div>
    </Section>
  );
}

function Outcome({ answer: { status, statusText, revision, content, milliseconds } }: { answer: Answer }) {
  return (
    <>
      <b data-failed={status >= 400}>
        {status} {statusText}
      </b>
      {milliseconds !== undefined && <span>{formatFigure("p50_ms", Math.round(milliseconds))}</span>}
      {milliseconds !== undefined && <span>{formatSize(content.size)}</span>}
      {revision && <RevisionMark number={Number(revision)} />}
    </>
  );
}

function Body({ answer: { status, type, content, milliseconds } }: { answer: Answer }) {
  const [t, common] = [usePlaygroundText(), useCommonText()];
  const { text, parts, size, isCut } = content;
  const isWhole = milliseconds !== undefined;
  const shown = useMemo(() => (text && isWhole ? layOut(text) : text), [text, isWhole]);
  if (!status) return <Alert showIcon type="info" title={t("redirect")} />;
  const complaint = status >= 400 && text && complaintIn(text);
  // Never with its own type: the browser would give a page among the bytes the studio's origin.
  const save = () => saveAs(new Blob(parts, { type: "application/octet-stream" }), "answer");
  return (
    <>
      {complaint && <Alert showIcon type="error" title={<Sentence text={complaint} />} />}
      {isCut && <Alert showIcon type="warning" title={t("cut", { size: formatSize(MOST_BYTES) })} />}
      {shown && (
        <CodeEditor
          language={type?.includes("json") ? "json" : null}
          label={t("answerBody")}
          maxHeight={440}
          value={shown}
        />
      )}
      {!size && <Empty title={t("emptyAnswer")} />}
      {shown === undefined && (
        <Empty title={t("noText")} description={type}>
          <Button icon={<DownloadOutlined aria-hidden />} disabled={!isWhole} onClick={save}>
            {common("download")}
          </Button>
        </Empty>
      )}
    </>
  );
}
