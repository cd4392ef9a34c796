import { ClockCircleOutlined, EditOutlined, WarningOutlined } from "@ant-design/icons";
import { Button } from "antd";
import { useStore } from "zustand";
import { Banner } from "@/ui/Banner";
import { useErrorMessage } from "@/ui/errors";
import { useCommonText } from "@/ui/text";
import type { Item } from "../queries";
import { type Bench, isEdited, type Sheet } from "./bench";
import { useBenchText } from "./text";
import styles from "./workbench.module.css";

/** All work that is not stored and not in hand, and why. */
export function Notices({ bench }: { bench: Bench }) {
  const { sheets, at } = useStore(bench.store);
  return (
    <div className={styles.notices}>
      {sheets.map((sheet, index) => (
        <Notice key={sheet.item.number} bench={bench} sheet={sheet} inHand={index === at} />
      ))}
    </div>
  );
}

function Notice({ bench, sheet, inHand }: { bench: Bench; sheet: Sheet; inHand: boolean }) {
  const [t, common, describe] = [useBenchText(), useCommonText(), useErrorMessage()];
  const [{ refused, lost }, { number }] = [sheet, sheet.item];
  const button = (text: string, act: () => unknown) => (
    <Button size="small" onClick={() => void act()}>
      {text}
    </Button>
  );
  const who = (item: Item) =>
    item.claimed_by ?? (item.state === "labelled" ? item.labeller : item.reviewer) ?? t("notice.someone");
  const label = t("notice.label", { number });
  const show = !inHand && button(t("notice.show"), () => bench.show(number));
  const discard = button(t(refused?.theirs ? "notice.keepTheirs" : "notice.discard"), () => bench.discard(number));

  if (refused) {
    const { theirs, error } = refused;
    return (
      <Banner
        label={label}
        tone="danger"
        icon={<WarningOutlined aria-hidden />}
        cause={t("notice.refused", { number })}
        nextStep={theirs ? t("notice.conflict", { name: who({ ...theirs, claimed_by: null }) }) : describe(error)}
      >
        {show}
        {button(theirs ? t("notice.saveMine") : common("retry"), () => bench.insist(number))}
        {discard}
      </Banner>
    );
  }
  if (lost && inHand) {
    const cause = t("notice.lost", { number, name: who(lost) });
    return (
      <Banner
        label={label}
        tone="warning"
        icon={<ClockCircleOutlined aria-hidden />}
        cause={cause}
        nextStep={t("notice.lostHelp")}
      >
        {button(t("notice.leave"), () => [bench.discard(number), bench.forward()])}
      </Banner>
    );
  }
  if (inHand || sheet.sending || !isEdited(sheet)) return null;
  return (
    <Banner label={label} tone="warning" icon={<EditOutlined aria-hidden />} cause={t("notice.edited", { number })}>
      {show}
      {discard}
    </Banner>
  );
}
