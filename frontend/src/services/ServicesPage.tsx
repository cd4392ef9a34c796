import { ApiOutlined, PlusOutlined, SearchOutlined } from "@ant-design/icons";
import { Button } from "antd";
import { useState } from "react";
import { useText as useAppText } from "@/app/text";
import { useAddress } from "@/ui/address";
import { Page, Toolbar } from "@/ui/Page";
import { Pager } from "@/ui/Pager";
import { useNeedsRole } from "@/ui/role";
import { SearchBox } from "@/ui/SearchBox";
import { Empty, Loaded } from "@/ui/states";
import { NewServiceDialog } from "./form/NewServiceDialog";
import { useServices } from "./queries";
import { ServiceTable } from "./ServiceTable";
import { useText } from "./text";

export function ServicesPage() {
  const t = useText();
  const needsRole = useNeedsRole();
  const [address, change] = useAddress();
  const [search, cursor] = [address.get("search") ?? "", address.get("cursor") ?? undefined];
  const services = useServices({ search, cursor });
  const [creating, setCreating] = useState(false);

  const create = (
    <Button type="primary" icon={<PlusOutlined aria-hidden />} onClick={() => setCreating(true)} {...needsRole}>
      {t("list.new")}
    </Button>
  );
  const empty =
    search || cursor ? (
      <Empty icon={<SearchOutlined />} title={t("list.noMatch")}>
        <Button onClick={() => change({ search: null })}>{t("list.showAll")}</Button>
      </Empty>
    ) : (
      <Empty icon={<ApiOutlined />} title={t("list.empty")} description={t("list.emptyHelp")}>
        {create}
      </Empty>
    );

  return (
    <Page title={useAppText()("services")} description={t("list.description")} actions={create}>
      <Toolbar>
        <SearchBox value={search} onChange={(text) => change({ search: text })} placeholder={t("list.search")} />
      </Toolbar>
      <div className="panel">
        <Loaded query={services}>
          {({ items, next_cursor }) => (
            <>
              {items.length ? <ServiceTable services={items} /> : empty}
              <Pager cursor={cursor} next={next_cursor} onChange={(to) => change({ cursor: to })} />
            </>
          )}
        </Loaded>
      </div>
      {creating && <NewServiceDialog onClose={() => setCreating(false)} />}
    </Page>
  );
}
