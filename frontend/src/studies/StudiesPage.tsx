import { AimOutlined, ImportOutlined, PlusOutlined, SearchOutlined } from "@ant-design/icons";
import { Button, Select } from "antd";
import { useState } from "react";
import { useNavigate } from "react-router";
import { paths } from "@/app/paths";
import { useProject } from "@/app/session";
import { useAddress } from "@/ui/address";
import { Page, Toolbar } from "@/ui/Page";
import { Pager } from "@/ui/Pager";
import { useNeedsRole } from "@/ui/role";
import { SearchBox } from "@/ui/SearchBox";
import { Empty, Loaded } from "@/ui/states";
import { ImportDialog } from "./ImportDialog";
import { STUDY_STATES } from "./model";
import { useStudies } from "./queries";
import { StudyTable } from "./StudyTable";
import { useText } from "./text";

export function StudiesPage() {
  const t = useText();
  const project = useProject().name;
  const needsRole = useNeedsRole();
  const navigate = useNavigate();
  const [address, change] = useAddress();
  const [search, cursor] = [address.get("search") ?? "", address.get("cursor") ?? undefined];
  const state = STUDY_STATES.filter((each) => address.getAll("state").includes(each));
  const studies = useStudies({ search, state, cursor });
  const [importing, setImporting] = useState(false);

  const actions = (
    <>
      <Button icon={<ImportOutlined aria-hidden />} onClick={() => setImporting(true)} {...needsRole}>
        {t("import.button")}
      </Button>
      <Button
        type="primary"
        icon={<PlusOutlined aria-hidden />}
        onClick={() => void navigate(paths.newStudy(project))}
        {...needsRole}
      >
        {t("list.new")}
      </Button>
    </>
  );
  const empty =
    search || cursor || state.length ? (
      <Empty icon={<SearchOutlined />} title={t("list.noMatch")}>
        <Button onClick={() => change({ search: null, state: null })}>{t("list.showAll")}</Button>
      </Empty>
    ) : (
      <Empty icon={<AimOutlined />} title={t("list.empty")} description={t("list.emptyHelp")}>
        {actions}
      </Empty>
    );

  return (
    <Page title={t("title")} description={t("list.description")} actions={actions}>
      <Toolbar>
        <SearchBox value={search} onChange={(text) => change({ search: text })} placeholder={t("list.search")} />
        <Select
          allowClear
          mode="multiple"
          showSearch={false}
          aria-label={t("stateColumn")}
          placeholder={t("list.anyState")}
          style={{ minWidth: 160 }}
          value={state}
          onChange={(chosen) => change({ state: chosen })}
          options={STUDY_STATES.map((value) => ({ value, label: t(`state.${value}`) }))}
        />
      </Toolbar>
      <div className="panel">
        <Loaded query={studies}>
          {({ items, next_cursor }) => (
            <>
              {items.length ? <StudyTable studies={items} /> : empty}
              <Pager cursor={cursor} next={next_cursor} onChange={(to) => change({ cursor: to })} />
            </>
          )}
        </Loaded>
      </div>
      {importing && <ImportDialog onClose={() => setImporting(false)} />}
    </Page>
  );
}
