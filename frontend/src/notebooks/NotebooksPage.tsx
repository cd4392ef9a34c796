import { BookOutlined, PlusOutlined, SearchOutlined } from "@ant-design/icons";
import { Button, Segmented } from "antd";
import { useState } from "react";
import { useCan } from "@/app/session";
import { useAddress } from "@/ui/address";
import { Page, Section, Toolbar } from "@/ui/Page";
import { useNeedsRole } from "@/ui/role";
import { SearchBox } from "@/ui/SearchBox";
import { Empty, Loaded } from "@/ui/states";
import { isNotebook, NOTEBOOKS } from "@/workloads/kinds";
import { useWorkloads, type Workload } from "@/workloads/queries";
import { WorkloadTable } from "@/workloads/WorkloadTable";
import { Installation } from "./Installation";
import { Launcher } from "./Launcher";
import { NotebookDialog } from "./NotebookDialog";
import styles from "./notebooks.module.css";
import { useIsMissing, useProgram } from "./queries";
import { useText } from "./text";

const LISTED = [...NOTEBOOKS, "tensorboard", "terminal", "image-shell"];

export function NotebooksPage() {
  const t = useText();
  const needsRole = useNeedsRole();
  const isOwner = useCan("owner");
  const [search, change] = useAddress();
  const [creating, setCreating] = useState(false);
  const everyone = isOwner && search.get("of") === "everyone";
  const wanted = search.get("search") ?? "";
  const workloads = useWorkloads(LISTED, everyone);
  const matches = ({ name, owner }: Workload) =>
    `${name}\n${everyone ? owner : ""}`.toLowerCase().includes(wanted.toLowerCase());

  function lists(shown: Workload[]) {
    const notebooks = shown.filter(({ kind }) => isNotebook(kind));
    const others = shown.filter(({ kind }) => !isNotebook(kind));
    let first = <Launcher />;
    if (notebooks.length) first = <WorkloadTable workloads={notebooks} withOwner={everyone} />;
    else if (wanted) first = <Empty icon={<SearchOutlined />} title={t("noMatch")} />;
    else if (everyone) first = <Empty icon={<BookOutlined />} title={t("nobodyHas")} />;
    return (
      <>
        <div className="panel">{first}</div>
        {others.length > 0 && (
          <Section title={t("others")}>
            <WorkloadTable workloads={others} withOwner={everyone} />
          </Section>
        )}
      </>
    );
  }

  const create = (
    <Button type="primary" icon={<PlusOutlined aria-hidden />} {...needsRole} onClick={() => setCreating(true)}>
      {t("new")}
    </Button>
  );
  return (
    <Page title={t("title")} description={t("description")} actions={create}>
      <Toolbar>
        <SearchBox value={wanted} onChange={(text) => change({ search: text })} placeholder={t("search")} />
        {isOwner && (
          <Segmented
            aria-label={t("whose")}
            value={everyone ? "everyone" : "mine"}
            onChange={(of) => change({ of: of === "everyone" ? of : null })}
            options={(["mine", "everyone"] as const).map((value) => ({ value, label: t(value) }))}
          />
        )}
      </Toolbar>
      <Loaded query={workloads}>{(all) => lists(all.filter(matches))}</Loaded>
      <TensorBoardOffer />
      {creating && <NotebookDialog onClose={() => setCreating(false)} />}
    </Page>
  );
}

/** Admins are sent here for it, since they cannot see why a member's TensorBoard failed. */
function TensorBoardOffer() {
  const isMissing = useIsMissing("tensorboard");
  const mayInstall = useProgram("tensorboard")?.may_install;
  if (!isMissing || !mayInstall) return null;
  return (
    <div className={`panel ${styles.offer}`}>
      <Installation program="tensorboard" />
    </div>
  );
}
