import { BlockOutlined, ImportOutlined, InboxOutlined, PlusOutlined, SearchOutlined } from "@ant-design/icons";
import { Button, Segmented, Select, Tooltip } from "antd";
import { lazy, Suspense, useState } from "react";
import { Link, useNavigate } from "react-router";
import { paths } from "@/app/paths";
import { useLanguage } from "@/app/i18n";
import { useCan, useProject } from "@/app/session";
import { useAddress } from "@/ui/address";
import { Page, Toolbar } from "@/ui/Page";
import { SearchBox } from "@/ui/SearchBox";
import { Empty, Loaded } from "@/ui/states";
import { useCommonText } from "@/ui/text";
import styles from "./catalog.module.css";
import { localizeSpec } from "./localizing";
import { useJobTemplates } from "./queries";
import { ScopeBadge } from "./ScopeBadge";
import { compareCategories, scopeFrom, SCOPES, type JobTemplate, type TemplateSpec } from "./spec";
import { TemplateIcon } from "./TemplateIcon";
import { useText } from "./text";

const ImportDialog = lazy(() => import("./ImportDialog"));

interface Listed {
  template: JobTemplate;
  shown: TemplateSpec;
}

function matches({ template: { spec }, shown }: Listed, search: string): boolean {
  const texts = [spec, shown].flatMap((each) => [each.name, each.title, each.description, each.category]);
  const whole = texts.join("\n").toLowerCase();
  return search
    .toLowerCase()
    .split(/\s+/)
    .every((word) => whole.includes(word));
}

export function CatalogPage() {
  const [t, common] = [useText(), useCommonText()];
  const project = useProject().name;
  const canChange = useCan("developer");
  const navigate = useNavigate();
  const language = useLanguage();
  const [address, change] = useAddress();
  const [importing, setImporting] = useState(false);
  const [search, category, view] = [address.get("q") ?? "", address.get("category"), address.get("show")];
  const [archived, scope] = [view === "archived", scopeFrom(view)];
  const query = useJobTemplates(project, { archived });

  const all = (query.data ?? [])
    .map((template) => ({ template, shown: localizeSpec(template.spec, language) }))
    .toSorted((left, right) => compareCategories(left.template.spec.category, right.template.spec.category));
  const categories = new Map<string, string>();
  for (const { template, shown } of all) {
    const declared = template.spec.category ?? "";
    if (!categories.has(declared)) categories.set(declared, shown.category || t("uncategorised"));
  }
  const inScope = all.filter(({ template }) => !scope || template.scope === scope);
  const found = inScope.filter((one) => matches(one, search) && (!category || one.template.spec.category === category));

  const firstSteps = (
    <>
      <Tooltip title={!canChange && common("needsDeveloper")}>
        <Button icon={<ImportOutlined aria-hidden />} disabled={!canChange} onClick={() => setImporting(true)}>
          {t("importComponent")}
        </Button>
      </Tooltip>
      <Tooltip title={!canChange && common("needsDeveloper")}>
        <Button
          type="primary"
          icon={<PlusOutlined aria-hidden />}
          disabled={!canChange}
          onClick={() => void navigate(paths.newTemplate(project))}
        >
          {t("newTemplate")}
        </Button>
      </Tooltip>
    </>
  );
  const nothing = inScope.length ? (
    <Empty icon={<SearchOutlined />} title={t("noMatch")}>
      <Button onClick={() => change({ q: null, category: null })}>{t("clearFilters")}</Button>
    </Empty>
  ) : archived ? (
    <Empty icon={<InboxOutlined />} title={t("noArchived")} description={t("archiveExplained")} />
  ) : (
    <Empty
      icon={<BlockOutlined />}
      title={t("noTemplates")}
      description={t(scope === "shared" ? "sharedExplained" : "firstStep")}
    >
      {scope !== "shared" && firstSteps}
    </Empty>
  );

  return (
    <Page title={t("title")} description={t("about")} actions={firstSteps}>
      <Toolbar>
        <SearchBox value={search} onChange={(q) => change({ q })} placeholder={t("search")} />
        <Select
          allowClear
          aria-label={t("category")}
          placeholder={t("allCategories")}
          options={[...categories].filter(([value]) => value).map(([value, label]) => ({ value, label }))}
          style={{ width: 180 }}
          value={category}
          onChange={(value?: string) => change({ category: value })}
        />
        <Segmented
          aria-label={t("show")}
          options={[
            { value: "", label: t("all") },
            ...SCOPES.map((value) => ({ value, label: t(`scope.${value}`) })),
            { value: "archived", label: t("archived") },
          ]}
          value={archived ? "archived" : (scope ?? "")}
          onChange={(show) => change({ show })}
        />
      </Toolbar>
      <Loaded query={query}>
        {() =>
          found.length ? (
            <ul className={styles.cards}>
              {found.map(({ template, shown }) => (
                <li key={`${template.scope}/${template.name}`}>
                  <Card {...{ template, shown }} category={categories.get(template.spec.category ?? "")} />
                </li>
              ))}
            </ul>
          ) : (
            <div className="panel">{nothing}</div>
          )
        }
      </Loaded>
      <Suspense>{importing && <ImportDialog onClose={() => setImporting(false)} />}</Suspense>
    </Page>
  );
}

function Card({ template, shown, category }: Listed & { category: string | undefined }) {
  const t = useText();
  const counts = (["arguments", "inputs", "outputs"] as const).flatMap((list) => {
    const count = shown[list]?.length;
    return count ? [t(`counts.${list}`, { count })] : [];
  });
  return (
    <Link className={styles.card} to={paths.template(useProject().name, template.scope, template.name)}>
      <div className={styles.top}>
        <TemplateIcon spec={shown} size={38} />
        <div>
          <h2 className="truncate" title={shown.title}>
            {shown.title}
          </h2>
          <div className={`${styles.under} truncate`}>
            {category} · v{template.version}
          </div>
        </div>
      </div>
      <p>{shown.description}</p>
      <footer>
        <span className="truncate">{counts.join(" · ")}</span>
        <ScopeBadge scope={template.scope} />
      </footer>
    </Link>
  );
}
