from datetime import UTC

from sqlalchemy import func, select
from sqlalchemy.orm import Session, selectinload

from myapp.accounts import roles, users
from myapp.accounts.actors import Actor
from myapp.accounts.models import ADMIN_ROLE, USER_ROLE, Group, Role, User, UserRole
from myapp.admin.declaring import (
    DELETE,
    DESCRIPTION,
    EDIT,
    NAME,
    AddForm,
    Column,
    ConsoleTable,
    FormField,
    RowForm,
    Values,
    Words,
)
from myapp.errors import InvalidInputError, blaming
from myapp.projects.membership import refuse_sole_owner

USERNAME, EMAIL, ACTIVE = Words("User name", "用户名"), Words("Email", "邮箱"), Words("Active", "已启用")
USERS, ROLES, GROUPS = Words("Users", "用户"), Words("Roles", "角色"), Words("Groups", "用户组")
_LABEL = Words("Label", "显示名称")
_FOR_GOOD = Words("This cannot be undone.", "此操作无法撤销。")
_RIGHTS = {
    ADMIN_ROLE: Words(
        "Uses this console, and acts as an owner of every project", "可使用管理后台，并视同所有项目的所有者"
    ),
    USER_ROLE: Words("Creates projects, and works in those they belong to", "可创建项目，并在自己所属的项目中工作"),
}
_AS_USER = Words("A label. It gives the same rights as User", "仅作标记，权限与 User 相同")


def _options(session: Session, model: type[Role | Group]) -> list[tuple[str, str]]:
    return [(str(key), name) for key, name in session.execute(select(model.id, model.name).order_by(model.name))]


def _user_options(session: Session) -> list[tuple[str, str]]:
    return [(str(key), name) for key, name in session.execute(select(User.id, User.username).order_by(User.username))]


def _user_details(values: Values) -> users.UserDetails:
    plain = {name: values[name] for name in ("username", "first_name", "last_name", "email", "active")}
    return users.UserDetails(**plain, roles=[*map(int, values["roles"])], groups=[*map(int, values["groups"])])


def _group_details(values: Values) -> roles.GroupDetails:
    plain = {name: values[name] for name in ("name", "label", "description")}
    return roles.GroupDetails(**plain, users=[*map(int, values["users"])], roles=[*map(int, values["roles"])])


def _delete_user(session: Session, actor: Actor, user: User) -> None:
    refuse_sole_owner(session, user.id)
    users.delete_user(session, actor, user)


def _confirmed_password(values: Values) -> str:
    with blaming("conf_password"):
        if values["password"] != values["conf_password"]:
            raise InvalidInputError("The two passwords differ.")
    return str(values["password"])


def _present_values(session: Session, row: User | Group) -> Values:
    fields = _USER_FIELDS if isinstance(row, User) else _GROUP_FIELDS
    values = {field.name: getattr(row, field.name) for field in fields}
    return {
        name: [str(each.id) for each in value] if isinstance(value, list) else value for name, value in values.items()
    }


_ROLES_FIELD = FormField("roles", ROLES, "choices", options=lambda session: _options(session, Role), ticked=USER_ROLE)
_USER_FIELDS = [
    FormField("username", USERNAME, required=True),
    FormField("first_name", Words("First name", "名")),
    FormField("last_name", Words("Last name", "姓")),
    FormField("email", EMAIL, required=True),
    _ROLES_FIELD,
    FormField("groups", GROUPS, "choices", options=lambda session: _options(session, Group)),
    FormField(
        "active",
        ACTIVE,
        "checkbox",
        Words("An inactive user cannot sign in, and their tokens stop working.", "停用后无法登录，其令牌也随即失效。"),
        default=True,
    ),
]
_PASSWORD = Words("Password", "密码")
_AGAIN = FormField("conf_password", Words("Password again", "确认密码"), "password")
_FIRST_PASSWORD_HELP = Words(
    "At least 8 characters. Leave it empty for someone who signs in through LDAP or OAuth.",
    "至少 8 个字符。通过 LDAP 或 OAuth 登录的用户请留空。",
)
_NEW_PASSWORD_HELP = Words(
    "At least 8 characters. The user is signed out everywhere, and from now on signs in with this password only.",
    "至少 8 个字符。该用户将在所有设备上退出登录，此后只能使用此密码登录。",
)
_GROUP_FIELDS = [
    FormField("name", NAME, required=True),
    FormField("label", _LABEL),
    FormField("description", DESCRIPTION),
    _ROLES_FIELD,
    FormField("users", USERS, "choices", options=_user_options),
]

_USERS = ConsoleTable[User](
    path="/users",
    title=USERS,
    description=Words("Everyone who can sign in.", "所有可以登录的人。"),
    rows=select(User).options(selectinload(User.roles), selectinload(User.groups)),
    key=User.id,
    name_of=lambda user: user.username,
    searched=[User.username, User.first_name, User.last_name, User.email],
    columns=[
        Column(USERNAME, lambda _, user: user.username),
        Column(Words("Name", "姓名"), lambda _, user: user.full_name),
        Column(EMAIL, lambda _, user: user.email),
        Column(ROLES, lambda _, user: [role.name for role in user.roles]),
        Column(GROUPS, lambda _, user: [group.name for group in user.groups], in_list=False),
        Column(Words("Has a password", "已设密码"), lambda _, user: user.has_password, in_list=False),
        Column(ACTIVE, lambda _, user: bool(user.active)),
        Column(Words("Last sign-in", "最近登录"), lambda _, user: user.last_login and user.last_login.astimezone(UTC)),
    ],
    add=AddForm(
        Words("Add user", "添加用户"),
        [*_USER_FIELDS, FormField("password", _PASSWORD, "password", _FIRST_PASSWORD_HELP), _AGAIN],
        lambda session, actor, values: users.create_user(
            session, actor, _user_details(values), _confirmed_password(values) or None
        ),
    ),
    actions=[
        RowForm(
            "edit",
            EDIT,
            lambda session, actor, user, values: users.update_user(session, actor, user, _user_details(values)),
            _USER_FIELDS,
            _present_values,
        ),
        RowForm(
            "password",
            Words("Set password", "设置密码"),
            lambda session, actor, user, values: users.reset_password(
                session, actor, user, _confirmed_password(values)
            ),
            [FormField("password", _PASSWORD, "password", _NEW_PASSWORD_HELP, required=True), _AGAIN],
        ),
        RowForm(
            "delete",
            DELETE,
            lambda session, actor, user, _: _delete_user(session, actor, user),
            offered=lambda user: not user.login_count,
            warning=_FOR_GOOD,
        ),
    ],
)

_ROLES = ConsoleTable[Role](
    path="/roles",
    title=ROLES,
    description=Words(
        "Rights in the whole installation. Rights in a project come from being its member.",
        "作用于整个平台的权限。项目内的权限由成员身份决定。",
    ),
    rows=select(Role),
    key=Role.id,
    name_of=lambda role: role.name,
    searched=[Role.name],
    columns=[
        Column(NAME, lambda _, role: role.name),
        Column(Words("Rights", "权限"), lambda _, role: _RIGHTS.get(role.name, _AS_USER)),
        Column(USERS, lambda session, role: session.scalar(select(func.count()).where(UserRole.role_id == role.id))),
    ],
    add=AddForm(
        Words("Add role", "添加角色"),
        [FormField("name", NAME, required=True)],
        lambda session, actor, values: roles.save_role(session, actor, None, values["name"]),
    ),
    actions=[
        RowForm(
            "edit",
            EDIT,
            lambda session, actor, role, values: roles.save_role(session, actor, role, values["name"]),
            [FormField("name", NAME, required=True)],
            lambda _, role: {"name": role.name},
            offered=lambda role: role.name not in roles.BUILT_IN_ROLES,
        ),
        RowForm(
            "delete",
            DELETE,
            lambda session, actor, role, _: roles.delete_role(session, actor, role),
            offered=lambda role: role.name not in roles.BUILT_IN_ROLES,
            warning=_FOR_GOOD,
        ),
    ],
)

_GROUPS = ConsoleTable[Group](
    path="/groups",
    title=GROUPS,
    description=Words("A group gives its roles to all its users.", "用户组的角色会赋予组内所有用户。"),
    rows=select(Group),
    key=Group.id,
    name_of=lambda group: group.name,
    searched=[Group.name, Group.label],
    columns=[
        Column(NAME, lambda _, group: group.name),
        Column(_LABEL, lambda _, group: group.label),
        Column(DESCRIPTION, lambda _, group: group.description, in_list=False),
        Column(ROLES, lambda _, group: [role.name for role in group.roles]),
        Column(USERS, lambda _, group: [user.username for user in group.users]),
    ],
    add=AddForm(
        Words("Add group", "添加用户组"),
        _GROUP_FIELDS,
        lambda session, actor, values: roles.save_group(session, actor, None, _group_details(values)),
    ),
    actions=[
        RowForm(
            "edit",
            EDIT,
            lambda session, actor, group, values: roles.save_group(session, actor, group, _group_details(values)),
            _GROUP_FIELDS,
            _present_values,
        ),
        RowForm(
            "delete",
            DELETE,
            lambda session, actor, group, _: roles.delete_group(session, actor, group),
            warning=_FOR_GOOD,
        ),
    ],
)

TABLES = [_USERS, _ROLES, _GROUPS]
