import { BlockOutlined, BuildOutlined, CodeOutlined, PlusOutlined, SearchOutlined } from "@ant-design/icons";
import { Button, Segmented } from "antd";
import { type ReactNode, useState } from "react";
import { useAddress } from "@/ui/address";
import { Page, Section, Toolbar } from "@/ui/Page";
import { Pager } from "@/ui/Pager";
import { useNeedsRole } from "@/ui/role";
import { SearchBox } from "@/ui/SearchBox";
import { Empty, Loaded } from "@/ui/states";
import { useWorkloads } from "@/workloads/queries";
import { WorkloadTable } from "@/workloads/WorkloadTable";
import { BuildDialog } from "./BuildDialog";
import { AddDialog, ShellDialog } from "./dialogs";
import { useBuilds, useCatalogue } from "./queries";
import { Readiness, useReadiness } from "./Readiness";
import { BuildTable, ImageTable } from "./tables";
import { useText } from "./text";

const TABS = ["catalogue", "builds"] as const;
const SHELLS = ["image-shell"];

export function ImagesPage() {
  const t = useText();
  const needsRole = useNeedsRole();
  const { lacksContainers, lacksRegistry } = useReadiness();
  const shells = useWorkloads(SHELLS).data ?? [];
  const [search, change] = useAddress();
  const [dialog, setDialog] = useState<"add" | "shell" | "build">();
  const close = () => setDialog(undefined);
  const tab = TABS.find((each) => each === search.get("tab")) ?? "catalogue";
  const wanted = search.get("search") ?? "";
  const needsContainers = lacksContainers ? { disabled: true, title: t("lacks.containers") } : {};
  const needsRegistry = lacksRegistry ? { disabled: true, title: t("lacks.registry") } : {};

  const add = (
    <Button icon={<PlusOutlined aria-hidden />} {...needsRole} onClick={() => setDialog("add")}>
      {t("add.title")}
    </Button>
  );
  const debug = (
    <Button icon={<CodeOutlined aria-hidden />} {...needsContainers} {...needsRole} onClick={() => setDialog("shell")}>
      {t("shell.title")}
    </Button>
  );
  const build = (
    <Button
      type="primary"
      icon={<BuildOutlined aria-hidden />}
      {...{ ...needsContainers, ...needsRegistry, ...needsRole }}
      onClick={() => setDialog("build")}
    >
      {t("build.title")}
    </Button>
  );
  const actions = (
    <>
      {add}
      {debug}
      {build}
    </>
  );
  return (
    <Page title={t("title")} description={t("description")} actions={actions}>
      <Readiness />
      <Toolbar>
        <Segmented
          aria-label={t("shown")}
          value={tab}
          onChange={(tab) => change({ tab: tab === "builds" ? tab : null, search: null }, { push: true })}
          options={TABS.map((value) => ({ value, label: t(`tabs.${value}`) }))}
        />
        {tab === "catalogue" && (
          <SearchBox value={wanted} onChange={(text) => change({ search: text })} placeholder={t("search")} />
        )}
      </Toolbar>
      <div className="panel">
        {tab === "catalogue" ? <Catalogue wanted={wanted} firstStep={add} /> : <Builds firstStep={build} />}
      </div>
      {shells.length > 0 && (
        <Section title={t("shell.mine")}>
          <WorkloadTable workloads={shells} />
        </Section>
      )}
      {dialog === "add" && <AddDialog onClose={close} />}
      {dialog === "shell" && <ShellDialog onClose={close} />}
      {dialog === "build" && <BuildDialog onClose={close} />}
    </Page>
  );
}

function Catalogue({ wanted, firstStep }: { wanted: string; firstStep: ReactNode }) {
  const t = useText();
  const sought = wanted.toLowerCase();
  return (
    <Loaded query={useCatalogue({ live: true })}>
      {(all) => {
        const shown = all.filter((each) => `${each.reference}\n${each.description}`.toLowerCase().includes(sought));
        if (shown.length) return <ImageTable images={shown} />;
        if (wanted) return <Empty icon={<SearchOutlined />} title={t("noMatch")} />;
        return (
          <Empty icon={<BlockOutlined />} title={t("none")} description={t("noneHelp")}>
            {firstStep}
          </Empty>
        );
      }}
    </Loaded>
  );
}

function Builds({ firstStep }: { firstStep: ReactNode }) {
  const t = useText();
  const [search, change] = useAddress();
  const cursor = search.get("cursor") ?? undefined;
  return (
    <Loaded query={useBuilds(cursor)}>
      {({ items, next_cursor: next }) =>
        items.length ? (
          <>
            <BuildTable builds={items} />
            <Pager cursor={cursor} next={next} onChange={(to) => change({ cursor: to })} />
          </>
        ) : (
          <Empty icon={<BuildOutlined />} title={t("build.none")} description={t("build.noneHelp")}>
            {firstStep}
          </Empty>
        )
      }
    </Loaded>
  );
}
