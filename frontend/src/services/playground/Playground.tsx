import { Select } from "antd";
import { useAddress } from "@/ui/address";
import { Toolbar } from "@/ui/Page";
import { RevisionMark } from "../marks";
import type { Service } from "../queries";
import shared from "../services.module.css";
import { useText } from "../text";
import { subjectOf } from "../wording";
import { Chat } from "./Chat";
import styles from "./playground.module.css";
import { Request } from "./Request";
import { usePlaygroundText } from "./text";

const ROUTED = 0;

export default function Playground({ service }: { service: Service }) {
  const [t, general] = [usePlaygroundText(), useText()];
  const [address, change] = useAddress();
  const pinned = service.revisions.find(({ number }) => String(number) === address.get("ask"));
  const target = { service, revision: pinned ?? service.current, isPinned: Boolean(pinned) };
  const { protocol } = target.revision;
  const revisions = service.revisions.map((each) => ({
    value: each.number,
    label: (
      <RevisionMark number={each.number}>
        {general(`roles.${each.role}`)} · {subjectOf(each)}
      </RevisionMark>
    ),
  }));
  return (
    <div className={shared.sheet}>
      <Toolbar>
        <Select
          aria-label={t("revision")}
          className={styles.revision}
          value={pinned?.number ?? ROUTED}
          options={[{ value: ROUTED, label: t("routed") }, ...revisions]}
          onChange={(number) => change({ ask: number === ROUTED ? null : String(number) })}
        />
        <span className="quiet">{t("real")}</span>
      </Toolbar>
      {protocol === "openai" ? <Chat target={target} /> : <Request key={protocol} target={target} />}
    </div>
  );
}
