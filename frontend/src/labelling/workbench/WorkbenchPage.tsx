import { CheckCircleOutlined, LoadingOutlined } from "@ant-design/icons";
import { Button, Segmented } from "antd";
import { useEffect, useEffectEvent, useState } from "react";
import { useNavigate, useParams } from "react-router";
import { useStore } from "zustand";
import { paths } from "@/app/paths";
import { useCan, useProject } from "@/app/session";
import { useText as useAppText } from "@/app/text";
import { LeaveGuard } from "@/templates/form/LeaveGuard";
import { useAddress } from "@/ui/address";
import { Page } from "@/ui/Page";
import { Empty, Failure, Loaded, Loading } from "@/ui/states";
import { useCommonText } from "@/ui/text";
import { Completion } from "../marks";
import { type Labelling, type Queue, useLabelling, usePath, useRefresh } from "../queries";
import { Bench, isUnsaved } from "./bench";
import { Ahead } from "./Content";
import { BackButton } from "./Decisions";
import { Desk } from "./Desk";
import { passFocusOn } from "./keys";
import { Notices } from "./Notices";
import { serverOf } from "./server";
import { useBenchText } from "./text";

const QUEUES = ["label", "review"] as const;

export function WorkbenchPage() {
  const [address] = useAddress();
  const queue = address.get("mode") === "review" ? "review" : "label";
  const first = Number(address.get("item")) || undefined;
  return (
    <Loaded query={useLabelling(useParams().labelling ?? "")}>
      {(labelling) => <Workbench key={`${labelling.name}/${queue}/${first}`} {...{ labelling, queue, first }} />}
    </Loaded>
  );
}

interface WorkbenchProps {
  labelling: Labelling;
  queue: Queue;
  /** The number of the item to begin with. */
  first?: number;
}

function useBench({ labelling, queue, first }: WorkbenchProps, possible: boolean): Bench {
  const [path, refresh] = [usePath(labelling.name), useRefresh()];
  const [bench] = useState(() => new Bench(serverOf(path, queue, refresh)));
  const start = useEffectEvent(() => void bench.start(first));
  useEffect(() => {
    if (!possible) return;
    const listening = new AbortController();
    for (const sign of ["keydown", "pointermove", "focus"]) addEventListener(sign, () => void bench.renew(), listening);
    addEventListener("click", passFocusOn, { capture: true, signal: listening.signal });
    addEventListener("pagehide", () => void bench.stop(), listening);
    addEventListener("pageshow", ({ persisted }) => persisted && start(), listening);
    start();
    return () => {
      listening.abort();
      void bench.stop();
    };
  }, [bench, possible]);
  return bench;
}

function Workbench(props: WorkbenchProps) {
  const [t, common, project, [, change]] = [useBenchText(), useCommonText(), useProject().name, useAddress()];
  const [{ labelling, queue, first }, mayChange] = [props, useCan("developer")];
  const possible = labelling.ready && (mayChange || first !== undefined);
  const bench = useBench(props, possible);
  const { sheets, at, fetching, error } = useStore(bench.store);
  const [activeId, setActiveId] = useState<number>();
  const active = labelling.labels.find(({ id }) => id === activeId) ?? labelling.labels[0];
  const sheet = sheets[at];

  function content() {
    if (!possible) return <Empty title={mayChange ? t("notReady") : common("needsDeveloper")} />;
    if (sheet) {
      return (
        <Desk
          key={sheet.item.number}
          {...{ labelling, queue, bench, sheet, active }}
          onActive={({ id }) => setActiveId(id)}
        />
      );
    }
    if (fetching) return <Loading />;
    if (error) return <Failure error={error} onRetry={() => (sheets.length ? bench.claim() : bench.start(first))} />;
    return <Finished {...{ labelling, queue, bench }} />;
  }

  const switchTo = (mode: Queue) =>
    change({
      mode: mode === "review" ? mode : null,
      item: sheet && sheet.item.number === first ? String(first) : null,
    });
  return (
    <Page
      fill
      title={t(`title.${queue}`)}
      trail={[
        { label: useAppText()("labelling"), to: paths.labelling(project) },
        { label: labelling.name, to: paths.labellingProject(project, labelling.name) },
      ]}
      actions={
        <>
          {sheets.some(({ sending }) => sending) && <LoadingOutlined className="quiet" aria-label={t("saving")} />}
          <Completion counts={labelling.counts} />
          {mayChange && (
            <Segmented
              value={queue}
              options={QUEUES.map((value) => ({ value, label: t(`mode.${value}`) }))}
              onChange={switchTo}
            />
          )}
        </>
      }
    >
      <Notices bench={bench} />
      {content()}
      {sheets.slice(at + 1, at + 4).map(({ item }) => (
        <Ahead key={item.number} item={item} medium={labelling.medium} />
      ))}
      <LeaveGuard unsaved={sheets.some(isUnsaved)} />
    </Page>
  );
}

function Finished({ labelling, queue, bench }: WorkbenchProps & { bench: Bench }) {
  const [t, project, navigate] = [useBenchText(), useProject().name, useNavigate()];
  const others = useStore(bench.store, ({ heldByOthers }) => heldByOthers);
  const skipped = queue === "label" ? (labelling.counts.skipped ?? 0) : 0;
  const reasons = [others && t("end.others", { count: others }), skipped && t("end.skipped", { count: skipped })];
  return (
    <Empty icon={<CheckCircleOutlined />} title={t(`end.${queue}`)} description={reasons.filter(Boolean).join(" ")}>
      <BackButton bench={bench} />
      <Button onClick={() => void bench.claim()}>{t("end.again")}</Button>
      <Button type="primary" onClick={() => void navigate(paths.labellingProject(project, labelling.name))}>
        {t("end.progress")}
      </Button>
    </Empty>
  );
}
