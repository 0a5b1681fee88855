import {
  Bell,
  Blend,
  Bookmark,
  BookUser,
  HardDrive,
  House,
  Images,
  Library,
  MessageCircle,
  Radio,
  ScanEye,
  Search,
  Settings,
  Users,
  UsersRound,
  type LucideIcon,
} from 'lucide-react'
import { lazy, type ComponentType } from 'react'
import FeedScreen from '../feed/FeedScreen.tsx'
import { t } from '../lib/i18n.ts'
import type { ScreenProps } from '../lib/router.ts'
import type { UnreadView } from '../lib/types.ts'

export interface Screen {
  path: string
  view: ComponentType<ScreenProps>
  /** The screen stays mounted when only `id` changes. */
  steady?: boolean
  /** Its place in the navigation. `key` follows G as a shortcut; `main` keeps it in a narrow window's bar. */
  link?: { label: string; icon: LucideIcon; key: string; unread?: keyof UnreadView; main?: boolean }
}

/** Every screen. A new one is a folder and an entry here. */
export const SCREENS: Screen[] = [
  {
    path: '',
    view: FeedScreen,
    link: { label: t('Home'), icon: House, key: 'h', unread: 'feed', main: true },
  },
  {
    path: 'messages',
    view: lazy(() => import('../messages/MessagesScreen.tsx')),
    steady: true,
    link: { label: t('Messages'), icon: MessageCircle, key: 'm', unread: 'messages', main: true },
  },
  {
    path: 'notices',
    view: lazy(() => import('../notices/NoticesScreen.tsx')),
    link: { label: t('Notifications'), icon: Bell, key: 'n', unread: 'notices', main: true },
  },
  {
    path: 'friends',
    view: lazy(() => import('../friends/FriendsScreen.tsx')),
    link: { label: t('Friends'), icon: Users, key: 'f', unread: 'requests', main: true },
  },
  {
    path: 'circles',
    view: lazy(() => import('../circles/CirclesScreen.tsx')),
    link: { label: t('Circles'), icon: Blend, key: 'c' },
  },
  {
    path: 'groups',
    view: lazy(() => import('../groups/GroupsScreen.tsx')),
    link: { label: t('Groups'), icon: UsersRound, key: 'r', unread: 'groups' },
  },
  {
    path: 'photos',
    view: lazy(() => import('../photos/PhotosScreen.tsx')),
    link: { label: t('Photos'), icon: Images, key: 'i' },
  },
  {
    path: 'view-as',
    view: lazy(() => import('../view-as/ViewAsScreen.tsx')),
    steady: true,
    link: { label: t('View as'), icon: ScanEye, key: 'v' },
  },
  {
    path: 'search',
    view: lazy(() => import('../search/SearchScreen.tsx')),
    link: { label: t('Search'), icon: Search, key: '/' },
  },
  {
    path: 'bookmarks',
    view: lazy(() => import('../bookmarks/BookmarksScreen.tsx')),
    link: { label: t('Bookmarks'), icon: Bookmark, key: 'b' },
  },
  {
    path: 'archives',
    view: lazy(() => import('../archives/ArchivesScreen.tsx')),
    link: { label: t('Archives'), icon: Library, key: 'a' },
  },
  {
    path: 'matching',
    view: lazy(() => import('../matching/MatchingScreen.tsx')),
    link: { label: t('Matching'), icon: BookUser, key: 'd', unread: 'comparisons' },
  },
  {
    path: 'network',
    view: lazy(() => import('../network/NetworkScreen.tsx')),
    link: { label: t('Network'), icon: Radio, key: 'w' },
  },
  {
    path: 'storage',
    view: lazy(() => import('../storage/StorageScreen.tsx')),
    link: { label: t('Storage'), icon: HardDrive, key: 'o' },
  },
  {
    path: 'settings',
    view: lazy(() => import('../settings/SettingsScreen.tsx')),
    link: { label: t('Settings'), icon: Settings, key: 's' },
  },
  { path: 'account', view: lazy(() => import('../account/AccountScreen.tsx')) },
  { path: 'album', view: lazy(() => import('../photos/AlbumScreen.tsx')) },
  { path: 'moving', view: lazy(() => import('../moving/MovingScreen.tsx')) },
  { path: 'post', view: lazy(() => import('../thread/ThreadScreen.tsx')) },
  { path: 'profile', view: lazy(() => import('../profile/ProfileScreen.tsx')) },
]

export const LINKS = SCREENS.flatMap(({ path, link }) => (link ? [{ path, ...link }] : []))
