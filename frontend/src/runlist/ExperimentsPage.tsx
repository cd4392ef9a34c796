import { ExperimentOutlined, PlusOutlined, SearchOutlined } from "@ant-design/icons";
import { Button, Segmented, Tooltip } from "antd";
import { useState } from "react";
import { useCan, useProject } from "@/app/session";
import { useAddress } from "@/ui/address";
import { Page, Toolbar } from "@/ui/Page";
import { SearchBox } from "@/ui/SearchBox";
import { Empty, Loaded } from "@/ui/states";
import { useCommonText } from "@/ui/text";
import { ExperimentDialog } from "./ExperimentDialog";
import { ExperimentTable } from "./ExperimentTable";
import { useExperiments, type Experiment } from "./queries";
import { useText } from "./text";

export function ExperimentsPage() {
  const t = useText();
  const common = useCommonText();
  const mayChange = useCan("developer");
  const experiments = useExperiments(useProject().name, { live: true });
  const [search, change] = useAddress();
  const [editing, setEditing] = useState<{ experiment?: Experiment }>();
  const archived = search.get("show") === "archived";
  const wanted = search.get("search") ?? "";
  const matches = (each: Experiment) =>
    each.archived === archived && `${each.name}\n${each.description}`.toLowerCase().includes(wanted.toLowerCase());

  const create = (
    <Tooltip title={!mayChange && common("needsDeveloper")}>
      <Button type="primary" icon={<PlusOutlined aria-hidden />} disabled={!mayChange} onClick={() => setEditing({})}>
        {t("experiments.create")}
      </Button>
    </Tooltip>
  );

  function list(shown: Experiment[]) {
    if (shown.length)
      return <ExperimentTable experiments={shown} onEdit={(experiment) => setEditing({ experiment })} />;
    if (wanted) return <Empty icon={<SearchOutlined />} title={t("experiments.noMatch")} />;
    if (archived) return <Empty icon={<ExperimentOutlined />} title={t("experiments.noneArchived")} />;
    return (
      <Empty icon={<ExperimentOutlined />} title={t("experiments.none")} description={t("experiments.noneHow")}>
        {create}
      </Empty>
    );
  }

  return (
    <Page title={t("experiments.title")} description={t("experiments.about")} actions={create}>
      <Toolbar>
        <SearchBox value={wanted} onChange={(text) => change({ search: text })} placeholder={t("experiments.search")} />
        <Segmented
          aria-label={t("experiments.shown")}
          value={archived ? "archived" : "active"}
          onChange={(show) => change({ show: show === "archived" ? show : null })}
          options={(["active", "archived"] as const).map((value) => ({ value, label: t(`experiments.${value}`) }))}
        />
      </Toolbar>
      <div className="panel">
        <Loaded query={experiments}>{(all) => list(all.filter(matches))}</Loaded>
      </div>
      {editing && <ExperimentDialog experiment={editing.experiment} onClose={() => setEditing(undefined)} />}
    </Page>
  );
}
