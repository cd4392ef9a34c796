import { Button } from "antd";
import { useAddress } from "@/ui/address";
import { Copyable } from "@/ui/Copyable";
import { saveAs } from "@/ui/download";
import { Section } from "@/ui/Page";
import { Sentence } from "@/ui/Sentence";
import { addressOf } from "../wording";
import { type Call, urlOf } from "./calls";
import { BODY_FILE, curlLine, KEY_VARIABLE, needsFile } from "./curl";
import styles from "./playground.module.css";
import type { Target } from "./sending";
import { usePlaygroundText } from "./text";

/** The same call as a caller would make it: to the public address, and with a key. */
export function CurlPanel({ target: { service, revision, isPinned }, call }: { target: Target; call: Call }) {
  const t = usePlaygroundText();
  const [, change] = useAddress();
  const url = urlOf(addressOf(service), call.path);
  if (!url) return null;
  const header = isPinned && revision.role === "canary" ? revision.rollout.header : null;
  const notes = [
    service.needs_key && t("curl.key", { variable: KEY_VARIABLE }),
    isPinned && !header && service.revisions.length > 1 && t("curl.routed"),
    needsFile(call) && t("curl.file", { name: BODY_FILE }),
  ].filter(Boolean);
  const actions = (
    <div>
      {needsFile(call) && (
        <Button type="link" size="small" onClick={() => saveAs(new Blob([call.body ?? ""]), BODY_FILE)}>
          {t("curl.save")}
        </Button>
      )}
      {service.needs_key && (
        <Button type="link" size="small" onClick={() => change({ tab: "keys" }, { push: true })}>
          {t("curl.getKey")}
        </Button>
      )}
    </div>
  );
  return (
    <Section title={t("curl.title")} actions={actions}>
      <div className={`${styles.inside} ${styles.curl}`}>
        <Copyable text={curlLine(url, call, service.needs_key, header)} label={t("curl.copy")} />
        {notes.length > 0 && (
          <span className="quiet">
            <Sentence text={notes.join(" ")} />
          </span>
        )}
      </div>
    </Section>
  );
}
